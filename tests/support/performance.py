"""Facts of a night for `support.gate`: results of benchmarks, and profiles."""


def result(value, metric="speed", better="higher", case="c", **more):
    row = {"test_id": case, "origin": "table", "metric": metric, "value": float(value), "better": better, "config": ""}
    return [("metrics", row | more)]


def launched(times, case="", **more):
    file = {"case_name": case, "source": f"{case}/profile"}
    return [("profile_files", file | {"profile": case, "content": "kernel_details", "launch_count": 1} | more)] + [
        (
            "kernel_times",
            file
            | {"name": name, "duration_us": time, "input_shapes": "8", "is_communication": name.startswith("hcom")},
        )
        for name, time in times.items()
    ] * 4
