-- The word that holds a given bit of a chunk, shifted so that this bit is its lowest.
create macro internal.number_lane(words, bit_no) as
words[(bit_no >> 6) + 1] >> (bit_no & 63);
