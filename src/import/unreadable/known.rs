//! The kinds of file that are known but not read.

use super::signatures::{
    has, is_extrae_buffer, is_otf1, is_otf2_part, is_perfetto, is_sqlite, is_xplane, starts, starts_text,
};
use crate::run::store;

pub(super) struct Known {
    pub recognises: fn(head: &[u8]) -> bool,
    pub advice: &'static str,
}

/// The first that fits counts, so the narrower come before the wider.
pub(super) const KNOWN: &[Known] = &[
    Known {
        recognises: |head| starts(head, &[store::MAGIC]),
        advice: "a prepared run opens only by its own name, not compressed, piped or in a folder",
    },
    Known {
        recognises: |head| starts(head, &[b"\xff\xfe", b"\xfe\xff"]),
        advice: "it is UTF-16 text; save it as UTF-8",
    },
    // Other tools' formats.
    Known {
        recognises: |head| starts(head, &[b"NVIDIA Tegra Profiler Report"]),
        advice: "it is an Nsight Systems report. Convert it with `nsys export --type sqlite -o run.sqlite FILE`, \
            and that to Chrome JSON with the separate tool Nsightful: `nsightful nsys -f run.sqlite -o run.json`",
    },
    Known {
        recognises: |head| is_sqlite(head) && has(head, "StringIds"),
        advice: "it is the SQLite export of an Nsight Systems report. Convert it to Chrome JSON with the separate \
            tool Nsightful: `nsightful nsys -f FILE -o run.json`",
    },
    Known {
        recognises: |head| starts(head, &[b"NVR\0"]),
        advice: "it is an Nsight Compute report, which measures single kernels and has no timeline to convert. \
            Record the run with Nsight Systems, Score-P or the PyTorch profiler",
    },
    Known {
        recognises: |head| is_sqlite(head) && has(head, "rocpd_metadata"),
        advice: "it is a rocpd database of rocprof. Convert it with `rocpd convert -i FILE --output-format otf2`",
    },
    Known {
        recognises: is_sqlite,
        advice: "it is an SQLite database. Save its spans as CSV, with the columns rank, name, start and end",
    },
    Known {
        recognises: is_xplane,
        advice: "it is an XPlane profile of TensorBoard or JAX. Name the .trace.json.gz beside it. If there is none, \
            record with `jax.profiler.trace(FOLDER, create_perfetto_trace=True)`, or convert it to Chrome JSON with \
            `xspace_to_tool_data([FILE], \"trace_viewer\", {})` of the Python module xprof.convert.raw_to_tool_data",
    },
    Known {
        recognises: is_perfetto,
        advice: "it is a Perfetto protobuf trace. Convert it with Perfetto's `traceconv json FILE run.json`",
    },
    Known {
        recognises: |head| {
            starts(head, &[b"HPCRUN-", b"HPCPROF-", b"HPCTOOLKIT"]) || has(head, "<HPCToolkitExperiment")
        },
        advice: "it is HPCToolkit data, which HPCToolkit does not convert to a format that is read here. \
            Record the run with Score-P, Extrae, EZTrace or TAU",
    },
    Known {
        recognises: is_otf1,
        advice: "it is part of an OTF1 trace, as VampirTrace wrote them, and OTF's tools do not convert it to OTF2. \
            Record the run with Score-P, or write the spans that `otfprint` lists as CSV",
    },
    Known {
        recognises: |head| has(head, "<cube version=\"3.") || has(head, "<cube version=\"2."),
        advice: "it is a Cube 3 profile. Convert it to a .cubex with `cube3to4 FILE`",
    },
    Known {
        // A trace begins with event 60000, in the byte order of its machine.
        recognises: |head| {
            starts(head, &[&60_000_u32.to_le_bytes(), &60_000_u32.to_be_bytes()])
                || has(&head[..head.len().min(40)], " dynamic_trace_events")
        },
        advice: "it is part of a TAU trace. Merge the parts with `tau_treemerge.pl`, and convert them with \
            `tau_trace2json tau.trc tau.edf -chrome -ignoreatomic -o run.json`; or record with TAU_TRACE_FORMAT=otf2",
    },
    Known {
        recognises: |head| starts(head, &[b"\0P\0P\0K"]),
        advice: "it is a packed TAU profile. Unpack it with `paraprof --dump FILE`, and name the folder",
    },
    Known {
        recognises: |head| has(&head[..head.len().min(200)], "<profile_xml>"),
        advice: "it is a merged TAU profile. Unpack it with `paraprof --dump FILE`, and name the folder; \
            or record without TAU_PROFILE_FORMAT=merged",
    },
    // Parts of a run.
    Known {
        recognises: |head| starts_text(head, &["DEFAULT_OPTIONS", "EVENT_TYPE", "STATES\n", "STATES\r"]),
        advice: "it holds only the labels of a Paraver trace. Name the .prv that belongs to it",
    },
    Known {
        recognises: |head| starts_text(head, &["LEVEL "]) && has(head, " SIZE "),
        advice: "it holds only the row names of a Paraver trace. Name the .prv that belongs to it",
    },
    Known {
        recognises: is_otf2_part,
        advice: "it is only a part of an OTF2 trace. Name the anchor file, which ends in .otf2. \
            If there is none, the job ended before the tracer had written it",
    },
    Known {
        recognises: |head| has(head, ".mpit named"),
        advice: "it lists the unmerged parts of an Extrae trace. Merge them with `mpi2prv -f FILE -o run.prv`",
    },
    // Packing.
    Known {
        recognises: |head| {
            starts(head, &[b"PK\x03\x04"]) && (has(head, "xl/workbook") || has(head, "opendocument.spr"))
        },
        advice: "it is a spreadsheet. Save it as CSV",
    },
    Known {
        recognises: |head| starts(head, &[b"PK\x03\x04", b"PK\x05\x06", b"PK\x07\x08"]),
        advice: "it is a zip archive. Unpack it with `unzip FILE`; tar, gzip and zstd are read as they are",
    },
    Known {
        recognises: |head| starts(head, &[b"\xfd7zXZ\0"]),
        advice: "it is compressed with xz. Unpack it with `xz -dk FILE`; gzip and zstd are read as they are",
    },
    Known {
        recognises: |head| matches!(head, [b'B', b'Z', b'h', b'1'..=b'9', ..]),
        advice: "it is compressed with bzip2. Unpack it with `bzip2 -dk FILE`; gzip and zstd are read as they are",
    },
    // Last, as it has no mark at a fixed place.
    Known {
        recognises: is_extrae_buffer,
        advice: "it is an unmerged part of an Extrae trace. Merge all with `mpi2prv -f TRACE.mpits -o run.prv`",
    },
];
