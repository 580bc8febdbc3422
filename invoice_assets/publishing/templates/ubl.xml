{% set root = "CreditNote" if is_credit else "Invoice" %}
{% macro text(name, value) %}{% if value %}<cbc:{{ name }}>{{ value }}</cbc:{{ name }}>{% endif %}{% endmacro %}
{% macro amount(name, minor) %}<cbc:{{ name }} currencyID="{{ bill.currency }}">{{ major(minor) }}</cbc:{{ name }}>{% endmacro %}
{% macro reference(name, id) %}<cac:{{ name }}>{{ text("ID", id) }}</cac:{{ name }}>{% endmacro %}
{% macro category(name, rate) %}
<cac:{{ name }}>{{ text("ID", "Z" if rate == 0 else "S") }}{{ text("Percent", rate is not none and number(rate)) }}{{ reference("TaxScheme", "VAT") }}</cac:{{ name }}>
{%- endmacro %}
{% macro party(name, tax_id) %}
<cac:Party>
      {% if name %}
      <cac:PartyName>{{ text("Name", name) }}</cac:PartyName>
      {% endif %}
      {% if tax_id %}
      <cac:PartyTaxScheme>{{ text("CompanyID", tax_id|reject("in", " .-")|join) }}{{ reference("TaxScheme", "VAT") }}</cac:PartyTaxScheme>
      {% endif %}
      {% if name %}
      <cac:PartyLegalEntity>{{ text("RegistrationName", name) }}</cac:PartyLegalEntity>
      {% endif %}
    </cac:Party>
{%- endmacro %}
<?xml version="1.0" encoding="UTF-8"?>
<{{ root }} xmlns="urn:oasis:names:specification:ubl:schema:xsd:{{ root }}-2"
    xmlns:cac="urn:oasis:names:specification:ubl:schema:xsd:CommonAggregateComponents-2"
    xmlns:cbc="urn:oasis:names:specification:ubl:schema:xsd:CommonBasicComponents-2">
  {{ text("UBLVersionID", "2.1") }}
  {{ text("ID", bill.invoice_id) }}
  {{ text("IssueDate", bill.invoice_date) }}
  {% if bill.due_date and not is_credit %}
  {{ text("DueDate", bill.due_date) }}
  {% endif %}
  {{ text(root ~ "TypeCode", 381 if is_credit else 380) }}
  {{ text("DocumentCurrencyCode", bill.currency) }}
  {% if bill.period_start and bill.period_end %}
  <cac:InvoicePeriod>{{ text("StartDate", bill.period_start) }}{{ text("EndDate", bill.period_end) }}</cac:InvoicePeriod>
  {% endif %}
  {% if po_id %}
  {{ reference("OrderReference", po_id) }}
  {% endif %}
  {% if bill.cited_invoice_id %}
  <cac:BillingReference>{{ reference("InvoiceDocumentReference", bill.cited_invoice_id) }}</cac:BillingReference>
  {% endif %}
  {% for delivery_id in bill.delivery_ids or () %}
  {{ reference("DespatchDocumentReference", delivery_id) }}
  {% endfor %}
  {% if original %}
  <cac:AdditionalDocumentReference>
    {{ text("ID", original.name) }}
    <cac:Attachment>
      {% if original.base64 %}
      <cbc:EmbeddedDocumentBinaryObject mimeCode="{{ original.media_type }}" filename="{{ original.name }}">{{ original.base64 }}</cbc:EmbeddedDocumentBinaryObject>
      {% else %}
      <cac:ExternalReference>{{ text("DocumentHash", bill.sha256) }}{{ text("FileName", bill.document_id) }}</cac:ExternalReference>
      {% endif %}
    </cac:Attachment>
  </cac:AdditionalDocumentReference>
  {% endif %}
  <cac:AccountingSupplierParty>
    {% if bill.supplier_id %}
    {{ text("CustomerAssignedAccountID", bill.supplier_id) }}
    {% endif %}
    {{ party(bill.supplier_name, bill.listed_tax_id or bill.supplier_tax_id) }}
  </cac:AccountingSupplierParty>
  <cac:AccountingCustomerParty>
    {{ party(buyer.names|first|default(none), buyer.tax_ids|first|default(none)) }}
  </cac:AccountingCustomerParty>
  <cac:PaymentMeans>{{ text("PaymentMeansCode", means_code) }}{{ text("PaymentDueDate", is_credit and bill.due_date) }}{{ text("PaymentID", bill.payment_reference) }}</cac:PaymentMeans>
  {% if bill.due_date_source not in (none, "stated") %}
  <cac:PaymentTerms>{{ text("Note", "The due date is derived from the " ~ bill.due_date_source|replace("_", "’s ")) }}</cac:PaymentTerms>
  {% endif %}
  <cac:TaxTotal>
    {{ amount("TaxAmount", bill.tax_minor) }}
    {% for rate, members in bands.items() %}
    <cac:TaxSubtotal>
      {{ amount("TaxableAmount", members|sum("net_minor")) }}
      {{ amount("TaxAmount", members|sum("tax_minor")) }}
      {{ category("TaxCategory", rate) }}
    </cac:TaxSubtotal>
    {% endfor %}
  </cac:TaxTotal>
  {% if bill.withheld_minor %}
  <cac:WithholdingTaxTotal>{{ amount("TaxAmount", bill.withheld_minor) }}</cac:WithholdingTaxTotal>
  {% endif %}
  <cac:LegalMonetaryTotal>
    {{ amount("LineExtensionAmount", net_minor) }}
    {{ amount("TaxExclusiveAmount", net_minor) }}
    {{ amount("TaxInclusiveAmount", net_minor + bill.tax_minor) }}
    {% for name, minor in (("PrepaidAmount", bill.prepaid_minor), ("PayableRoundingAmount", bill.final_rounding_minor)) if minor %}
    {{ amount(name, minor) }}
    {% endfor %}
    {{ amount("PayableAmount", bill.payable_minor) }}
  </cac:LegalMonetaryTotal>
  {% for line in lines %}
  <cac:{{ root }}Line>
    {{ text("ID", line.line) }}
    {{ text("CreditedQuantity" if is_credit else "InvoicedQuantity", number(line.quantity)) }}
    {{ amount("LineExtensionAmount", line.net_minor) }}
    {% if line.account_code %}
    {{ text("AccountingCost", line.account_code) }}
    {% endif %}
    {% if line.po_id %}
    <cac:OrderLineReference>{{ text("LineID", line.po_line or "NA") }}{{ reference("OrderReference", line.po_id) }}</cac:OrderLineReference>
    {% endif %}
    <cac:Item>
      {{ text("Name", line.name) }}
      {% if line.item_code %}
      {{ reference("SellersItemIdentification", line.item_code) }}
      {% endif %}
      {% if line.tax_rate_pct is not none or line.tax_minor %}
      {{ category("ClassifiedTaxCategory", line.tax_rate_pct) }}
      {% endif %}
    </cac:Item>
    <cac:Price><cbc:PriceAmount currencyID="{{ bill.currency }}">{{ line.price }}</cbc:PriceAmount>{{ text("BaseQuantity", line.base_quantity and number(line.base_quantity)) }}</cac:Price>
  </cac:{{ root }}Line>
  {% endfor %}
</{{ root }}>
