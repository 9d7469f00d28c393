-- An address or offset for a sentence.
create macro internal.hex_text(value) as '0x' || lower(hex(value));
