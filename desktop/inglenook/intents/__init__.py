"""One classifier of what people mean, fitted from the examples in resources/intents."""
