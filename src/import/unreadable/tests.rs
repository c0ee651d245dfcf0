use std::io::Write;

use super::known::KNOWN;
use crate::import::testing::{read_bytes, read_files};
use crate::run::store;

fn refusal(bytes: &[u8]) -> String {
    read_bytes(bytes).err().expect("it is no trace").to_string()
}

fn zlib(text: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(text).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn each_known_kind_is_named() {
    let extrae_record = [&[0; 104][..], &40_000_001_u32.to_le_bytes(), &[0; 4]].concat();
    let long_packet = [&b"\n\x82\x01"[..], &[8; 130], b"\n\x7f\x08"].concat();
    let otf1_events = zlib(&b"64\n*1\nE1\n".repeat(100));
    let samples: &[(&[u8], &str)] = &[
        (store::MAGIC, "prepared run"),
        (b"\xff\xfer\0a\0", "UTF-16"),
        (b"NVIDIA Tegra Profiler Report 2024@5@1@113v0.\n\x0b", "nsys export"),
        (b"SQLite format 3\0\x10\0CREATE TABLE StringIds (", "SQLite export of an Nsight Systems"),
        (b"NVR\0\x02\0\0\0", "Nsight Compute"),
        (b"SQLite format 3\0\x10\0CREATE TABLE \"rocpd_metadata_01\" (", "rocpd convert"),
        (b"SQLite format 3\0\x10\0CREATE TABLE timers (", "an SQLite database"),
        (b"\n\xf0\x93\x02\x08\x01\x12\x09/host:CPU\x1a", "XPlane"),
        (b"\n\x0f\x12\x0d/device:GPU:0", "XPlane"),
        (b"\n\x02\x40\x01\n\x04\x40\x02\x50\x01", "traceconv json"),
        (&long_packet, "Perfetto"),
        (b"HPCRUN-profile____04.00b\0", "HPCToolkit"),
        (b"HPCRUN-trace______01.01b\0", "HPCToolkit"),
        (b"HPCTOOLKITmeta\x04\0", "HPCToolkit"),
        (b"<?xml version=\"1.0\"?>\n<HPCToolkitExperiment version=\"2.2\">\n", "HPCToolkit"),
        (b"1:1\r\n2:2,a\r\n", "OTF1"),
        (b"DV1.c.5\"salmon\"\nDTR3e8\n", "OTF1"),
        (b"DEFVERSION 1.c.5 \"salmon\"\n", "OTF1"),
        (b"c8\n*1\nE1\n", "OTF1"),
        (&otf1_events, "OTF1"),
        (b"<?xml version=\"1.0\"?>\n\n<cube version=\"3.0\">\n", "cube3to4"),
        (b"\x60\xea\0\0\0\0\0\0\x03\0", "TAU trace"),
        (b"12 dynamic_trace_events\n# FunctionId Group Tag\n", "tau_trace2json"),
        (b"\0P\0P\0K\0\0\0\x02", "paraprof --dump"),
        (b"\r\nDEFAULT_OPTIONS\r\n\r\nLEVEL THREAD\r\n", "labels of a Paraver trace. Name the .prv"),
        (b"LEVEL CPU SIZE 1\n1.node\n", "row names of a Paraver trace. Name the .prv"),
        (b"\x03\x42\x01\0\0\0\0\0\0\0\x96\0\0\0\0\0\0\0\x05", "Name the anchor"),
        (b"/scratch/set-0/TRACE@n1.0000012345000000000000.mpit named THREAD 1.1.1\n", "mpi2prv -f FILE"),
        (&extrae_record, "mpi2prv -f TRACE.mpits"),
        (b"PK\x03\x04\x14\0xl/workbook.xml", "spreadsheet"),
        (b"PK\x03\x04\x14\0run.paje", "unzip"),
        (b"\xfd7zXZ\0\0\x04", "xz -dk"),
        (b"<profile_xml>\n<thread id=\"0.0.0.0\">\n", "merged TAU profile"),
        (b"BZh91AY&SY\0", "bzip2 -dk"),
    ];
    let refusals: Vec<_> = samples.iter().map(|(bytes, _)| refusal(bytes)).collect();
    for (refusal, (_, words)) in refusals.iter().zip(samples) {
        assert!(refusal.contains(words), "{words:?} is not in: {refusal}");
    }
    for known in KNOWN {
        assert!(refusals.iter().any(|refusal| refusal == known.advice), "no sample for: {}", known.advice);
    }
}

#[test]
fn what_only_looks_alike_is_not_named() {
    let other_zlib = zlib(b"some other text\n");
    let other_protobuf = b"\n\x02\x08\x01\x12\x02\x08\x01";
    for bytes in
        [&b"\n\n0123456789\n"[..], b"1:30 lunch\n", b"DVD\n", b"x^2\n", b"face\n* item\n", other_protobuf, &other_zlib]
    {
        assert!(refusal(bytes).contains("no known trace format"), "{}", refusal(bytes));
    }
}

#[test]
fn a_folder_is_named_by_a_file_in_it() {
    let files = [("README", &b"notes\n"[..]), ("database/meta.db", b"HPCTOOLKITmeta\x04\0")];
    assert!(read_files(&files).err().unwrap().to_string().starts_with("database/meta.db: it is HPCToolkit data"));
}
