"""What the views conclude, as plain data: the gate, diagnoses and comparisons."""
