//! What the tests of all readers share.

use crate::analysis::Summary;
use crate::run::{BandRules, Progress, RepairKind, Result, Run};

/// Reads a folder of `files` or, if there is only one, that file.
pub(super) fn read_files<N: AsRef<str>, B: AsRef<[u8]>>(files: &[(N, B)]) -> Result<Run> {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name.as_ref());
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }
    let path = if let [(name, _)] = files { folder.path().join(name.as_ref()) } else { folder.path().to_owned() };
    let progress = Progress::default();
    super::read(&path, BandRules::default(), None, super::MemoryOptions::default(), &progress)?
        .into_run(None, &progress)
}

pub(super) fn read_bytes(bytes: impl AsRef<[u8]>) -> Result<Run> {
    read_files(&[("trace", bytes)])
}

pub(super) fn summary(run: &Run) -> Summary {
    Summary::of(run, run.whole()).unwrap()
}

/// Each kind of repair with its count and first place.
pub(super) fn repairs(run: &Run) -> Vec<(RepairKind, u64, &str)> {
    run.catalog().repairs.iter().map(|repair| (repair.kind, repair.count, repair.first_at.as_str())).collect()
}

/// The name, start and end of each span of `processor`, in multiples of `unit` nanoseconds.
pub(super) fn spans_in(unit: i64, run: &Run, processor: u32) -> Vec<(&str, i64, i64)> {
    let catalog = run.catalog();
    let name = |interval: u32| catalog.regions[catalog.intervals[interval as usize].region as usize].as_str();
    let spans = run.spans(processor, run.whole()).unwrap();
    spans.map(|span| (name(span.interval), span.start / unit, span.end / unit)).collect()
}
