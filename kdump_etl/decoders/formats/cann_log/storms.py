"""The lines that a storm of faults repeats for every core: its record, the extend line, and their message id.

The parsers read one record of each wording. The others differ from it only in their numbers, and those are taken out
column by column. A line is taken only where the parsers, which never see it, would do the same afterwards.
"""

from typing import Any

import numpy as np
import pyarrow as pa

from kdump_etl.decoders.formats.cann_log.columns import Indices, Mask
from kdump_etl.decoders.formats.cann_log.plain_lines import Sifted
from kdump_etl.decoders.formats.cann_log.record_forms import RecordForm, learn
from kdump_etl.decoders.messages import codes, cores
from kdump_etl.decoders.messages.framing import LINE_LIMIT_BYTES
from kdump_etl.decoders.messages.wordings import meaning_of
from kdump_etl.tables.logs import AIC_ERRORS, ERROR_CODES
from kdump_etl.tables.model import TEXT, Table

#: Learning a wording costs as much as parsing this many records.
MIN_RECORDS = 64
_ID_LENGTH = len("EZ9999")


def read_repeats(sifted: Sifted) -> Mask:
    """Write the rows of the repeated lines among those that need the parsers, and return which they are."""
    is_read = np.zeros(len(sifted.lines), bool)
    is_core = sifted.holding(cores.TRIGGERS) & sifted.needs_parsers
    if is_core.sum() >= 2 * MIN_RECORDS:
        storm = _Storm(sifted)
        is_read[storm.read_message_ids()] = True
        is_read[storm.read_records(is_core)] = True
    return is_read


class _Storm:
    def __init__(self, sifted: Sifted) -> None:
        self._sifted = sifted
        self._lines = lines = sifted.lines
        self._is_simple = lines.is_ascii & (lines.ends - lines.starts < LINE_LIMIT_BYTES)
        # A line that is not plain may belong to any thread, so no sequence reaches across it.
        stretches = np.cumsum(~sifted.is_plain & (sifted.trigger_counts > 0))
        rows = np.flatnonzero(sifted.needs_parsers)
        keys = np.stack([lines.tids[rows], lines.pids[rows], lines.file_nos[rows], stretches[rows]])
        order = np.lexsort(keys)
        #: The lines that need the parsers, thread by thread.
        self._rows = rows[order]
        self._threads = np.zeros(len(lines), np.intp)
        self._threads[self._rows[1:]] = np.cumsum(np.diff(keys[:, order]).any(axis=0))
        self._has_id = sifted.holding([codes.ID_TRIGGER])
        self._has_only_id = self._has_id & (sifted.trigger_counts == 1)

    def read_message_ids(self) -> Indices:
        """A thread remembers its last message id, so a line is taken if it repeats the last."""
        lines, (rows, ends) = self._lines, self._sifted.finds([codes.ID_TRIGGER])
        is_alone = (self._has_only_id & self._is_simple)[rows]
        order = np.argsort(rows[is_alone])
        rows, ends = rows[is_alone][order], ends[is_alone][order]
        # With the character after it, which shows that the id ends there.
        ids = lines.spans(ends - 1, ends + _ID_LENGTH).dictionary_encode()
        found = [
            codes.LOGGED_ID.regex.match(codes.ID_TRIGGER[:-1] + text.decode("latin-1"))
            for text in ids.dictionary.to_pylist()
        ]
        names = [it and it[1] for it in found]
        id_nos, starts = np.full(len(lines), -1), np.zeros(len(lines), np.intp)
        id_nos[rows] = np.where(np.array(list(map(bool, names)), bool)[ids.indices], ids.indices, -1)
        starts[rows] = ends - len(codes.ID_TRIGGER)

        chain = self._rows[self._has_id[self._rows]]
        earlier, later = chain[:-1], chain[1:]
        is_repeat = (id_nos[later] >= 0) & (id_nos[later] == id_nos[earlier]) & self._is_same_thread(earlier, later)
        rows = np.sort(later[is_repeat])
        columns = {
            "code": pa.array(names, TEXT).take(id_nos[rows]),
            "meaning": pa.array([name and meaning_of(name) for name in names], TEXT).take(id_nos[rows]),
            "line_pos": starts[rows] - lines.message_starts[rows],
        }
        self._write(ERROR_CODES, rows, columns | {"kind": pa.scalar("message_id")})
        return rows

    def read_records(self, is_core: Mask) -> Indices:
        """A record is taken if another follows in its thread: that one ends whatever the parsers hold open."""
        is_extend = is_core & self._sifted.holding([cores.EXTEND_TRIGGER])
        sequence = self._rows[~self._has_only_id[self._rows]]
        extends = self._following(sequence)
        extends[~(is_extend & self._is_simple)[extends]] = -1
        following = self._following(sequence[is_core[sequence]])
        records = np.flatnonzero(is_core & ~is_extend & self._is_simple)
        has_extend = extends[records] >= 0
        worded = [
            *self._by_wording(np.stack([records, extends[records]])[:, has_extend]),
            *self._by_wording(records[None, ~has_extend]),
        ]
        is_record = np.zeros(len(self._lines), bool)
        for _, rows in worded:
            is_record[rows[0]] = True
        taken = [np.zeros(0, np.intp)]
        for form, fitting in worded:
            after = following[fitting[-1]]
            rows = fitting[:, (after >= 0) & is_record[after]]
            if rows.size:
                self._write(AIC_ERRORS, rows[0], form.columns(self._lines, rows))
                taken.append(rows.ravel())
        return np.concatenate(taken)

    def _by_wording(self, rows: Indices) -> list[tuple[RecordForm, Indices]]:
        """`rows` has a column for each record: its line, and perhaps that of its extend line."""
        # Rare wordings may waste a part of the time that the parsers would take.
        found, tries_left = [], rows.shape[1] // (4 * MIN_RECORDS) + 1
        while rows.shape[1] >= MIN_RECORDS and tries_left:
            fits = np.zeros(rows.shape[1], bool)
            texts = [self._lines.messages(row).view(TEXT)[0].as_py() for row in rows[:, :1]]
            if form := learn(texts):
                fits = form.fits(self._lines, rows)
                found.append((form, rows[:, fits]))
            tries_left -= int(fits.sum() < MIN_RECORDS)
            fits[0] = True
            rows = rows[:, ~fits]
        return found

    def _following(self, sequence: Indices) -> Indices:
        """For each line of the block, the next of the sequence in its thread, or -1."""
        following = np.full(len(self._lines), -1)
        following[sequence[:-1]] = np.where(self._is_same_thread(sequence[:-1], sequence[1:]), sequence[1:], -1)
        return following

    def _is_same_thread(self, rows: Indices, others: Indices) -> Mask:
        return np.equal(self._threads[rows], self._threads[others])

    def _write(self, table: Table, rows: Indices, columns: dict[str, Any]) -> None:
        origins = pa.array(["host", "firmware"]).take((self._lines.pids[rows] == -1).view(np.int8))
        self._sifted.write(table, rows, columns | {"origin": origins})
