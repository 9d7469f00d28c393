"""What CANN's messages say, wherever they stand: one module per family, each with its `PARSERS`.

A parser finds its message by the message's own text. Logs, consoles and exception dumps differ only in their framing.
"""
