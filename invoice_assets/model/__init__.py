"""Tables, holds, money and settings, each declared once."""
