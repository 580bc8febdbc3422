from invoice_assets.cli import main

if __name__ == "__main__":
    main(prog_name="invoice-assets")
