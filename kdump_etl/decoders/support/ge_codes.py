"""How the graph engine (GE) and operator dumps number their types and layouts.

Source: `dump_task.proto` and `ge::DataType` in CANN 9.1's runtime.
"""

# From 18 on the two numberings run in step, except that GE has `undefined` at 28.
_QUANTISED_AND_OPAQUE = (
    *("dual_sub_int8", "dual_sub_uint8", "complex64", "complex128", "qint8", "qint16", "qint32", "quint8", "quint16"),
    *("resource", "string_ref", "dual", "variant", "bfloat16"),
)
_NARROW = (
    *("int4", "uint1", "int2", "uint2", "complex32", "hifloat8", "float8_e5m2", "float8_e4m3fn", "float8_e8m0"),
    *("float6_e3m2", "float6_e2m3", "float4_e2m1", "float4_e1m2", "hifloat4", "hifloat4_scale"),
)
_HEADER_BASIC = "undefined float32 float16 int8 uint8 int16 uint16 int32 int64 uint32 uint64 bool float64 string"
_GE_BASIC = "float32 float16 int8 int32 uint8 undefined int16 uint16 uint32 int64 uint64 float64 bool string"

#: Type codes of a protobuf dump header.
HEADER_DTYPES = dict(enumerate((*_HEADER_BASIC.split(), *_QUANTISED_AND_OPAQUE, *_NARROW)))
#: Type codes of nano dumps and `.dbg` files.
GE_DTYPES = dict(enumerate((*_GE_BASIC.split(), *_QUANTISED_AND_OPAQUE, "undefined", *_NARROW)))
del GE_DTYPES[5]  # Never assigned.

_FORMAT_NAMES = """
    NCHW NHWC ND NC1HWC0 FRACTAL_Z NC1C0HWPAD NHWC1C0 FSR_NCHW FRACTAL_DECONV C1HWNC0 FRACTAL_DECONV_TRANSPOSE
    FRACTAL_DECONV_SP_STRIDE_TRANS NC1HWC0_C04 FRACTAL_Z_C04 CHWN FRACTAL_DECONV_SP_STRIDE8_TRANS HWCN NC1KHKWHWC0
    BN_WEIGHT FILTER_HWCK HASHTABLE_LOOKUP_LOOKUPS HASHTABLE_LOOKUP_KEYS HASHTABLE_LOOKUP_VALUE
    HASHTABLE_LOOKUP_OUTPUT HASHTABLE_LOOKUP_HITS C1HWNCoC0 MD NDHWC FRACTAL_ZZ FRACTAL_NZ NCDHW DHWCN NDC1HWC0
    FRACTAL_Z_3D CN NC DHWNC FRACTAL_Z_3D_TRANSPOSE FRACTAL_ZN_LSTM FRACTAL_Z_G RESERVED ALL NULL ND_RNN_BIAS
    FRACTAL_ZN_RNN NYUV NYUV_A NCL FRACTAL_Z_WINO C1HWC0 FRACTAL_NZ_C0_16 FRACTAL_NZ_C0_32
"""
FORMATS = dict(enumerate(_FORMAT_NAMES.split())) | {255: "MAX"}

HEADER_DTYPE_CODES = {name: code for code, name in HEADER_DTYPES.items()}
FORMAT_CODES = {name: code for code, name in FORMATS.items()}


def split_format(word: int) -> tuple[int, int]:
    """GE packs a sub-format (the groups of FRACTAL_Z) above the format, and some writers leave it there."""
    return word & 0xFF, word >> 8 & 0xFFFF


_SPELLINGS = {"float": "float32", "half": "float16", "double": "float64", "bf16": "bfloat16", "long": "int64"}
_SPELLINGS |= {"bool_": "bool", "float8_e4m3": "float8_e4m3fn", "float8_e8m0fnu": "float8_e8m0"}
_FORMATS_BY_SPELLING = {name.upper(): name for name in FORMAT_CODES} | {"DEFAULTFORMAT": "ND", "DHWCH": "DHWCN"}


def dtype_named(text: str) -> str | None:
    """Our name for a type as GE, MindSpore or PyTorch spells it: `DT_BF16`, `Float32`, `torch.half`."""
    name = text.strip().lower().rpartition(".")[2].removeprefix("dt_")
    name = _SPELLINGS.get(name, name)
    return name if name in HEADER_DTYPE_CODES and name != "undefined" else None


def format_named(text: str) -> str | None:
    return _FORMATS_BY_SPELLING.get(text.strip().upper().removeprefix("FORMAT_"))
