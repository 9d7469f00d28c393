"""Small generated files that hold statistics in place of tensors."""

import json

CANN_CSV = """\
Input/Output,Index,Data Size,Data Type,Format,Shape,Max Value,Min Value,Avg Value,Count,Nan Count,\
Negative Inf Count,Positive Inf Count
Input,0,4096,DT_FLOAT16,NC1HWC0,2x1x8x8x16,1234.5,-0.25,0.125,2048,0,0,0
Input,1,4,DT_FLOAT,ND,-,2.5,2.5,2.5,1,0,0,0
Output,0,48,DT_BF16,ND,2x3x4,inf,-1.5e-05,nan,24,2,0,3
"""

MINDSPORE_CSV = """\
Op Type,Op Name,Task ID,Stream ID,Timestamp,IO,Slot,Data Size,Data Type,Shape,Max Value,Min Value,Avg Value,Count,\
Negative Zero Count,Positive Zero Count,NaN Count,Negative Inf Count,Positive Inf Count,Zero Count,L2Norm Value
Add,Default_Add-op0,7,2,1767232800000000,input,0,24,float32,"(2,3)",3.5,-1.5,0.5,6,2,3,0,0,0,1,4.25,
Add,Default_Add-op0,7,2,1767232800000010,output,0,16,Float32,"(4)",7,1,2.5,4,0,3,1,0,0,0,8.5,
All,Default_All-op1,65535,65535,1767232800000020,output,0,1,bool,"()",1,1,1,1,0,1,0,0,0,0,N/A,
"""


def described(shape=(2, 3), dtype="torch.float32", **figures):
    """A tensor as msprobe records it."""
    stated = {"Max": 2.0, "Min": -1.0, "Mean": 0.5, "Norm": 3.0} | figures
    return {"type": "torch.Tensor", "dtype": dtype, "shape": list(shape), **stated, "requires_grad": False}


def dump_json(calls):
    document = {"task": "statistics", "level": "mix", "framework": "pytorch", "dump_data_dir": None, "data": calls}
    return json.dumps(document, indent=1).encode()
