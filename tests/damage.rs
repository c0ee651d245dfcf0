//! Cutting or damaging any sample never makes the reader or the diagnosis panic, hang or allocate without bound.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Command;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{RngSeed, TestRunner};

use crate::support::{Outcome, Sandbox, every_sample};

/// Longer files are cut to this first, which keeps the test quick.
const MOST_BYTES: u64 = 3 << 20;

#[derive(Clone, Debug)]
struct Damage {
    file: Index,
    /// Whether it strikes before the file is decompressed.
    is_raw: bool,
    /// Each is a place, whether that is near the start, and what is written there.
    edits: Vec<(Index, bool, Vec<u8>)>,
    cut: Option<Index>,
}

fn any_damage() -> impl Strategy<Value = Damage> {
    let telling = ["-", "0", "\n", "\"", "{", "[", ":", "e99", "99999999999", "9223372036854775807"]
        .map(std::convert::Into::into);
    let bytes = prop_oneof![
        prop::collection::vec(any::<u8>(), 1..4),
        prop::sample::select(telling.to_vec()),
        (1..10_usize, prop::sample::select(vec![0, 0x7f, 0xff])).prop_map(|(count, byte)| vec![byte; count]),
    ];
    let edits = prop::collection::vec((any::<Index>(), any::<bool>(), bytes), 0..12);
    (any::<Index>(), prop::bool::weighted(0.1), edits, prop::option::weighted(0.4, any::<Index>()))
        .prop_map(|(file, is_raw, edits, cut)| Damage { file, is_raw, edits, cut })
}

fn files_under(path: &Path) -> Vec<PathBuf> {
    let Ok(entries) = path.read_dir() else { return vec![path.to_owned()] };
    let mut files: Vec<_> = entries.flat_map(|entry| files_under(&entry.unwrap().path())).collect();
    files.sort_by_key(|file| (file.components().count(), file.clone()));
    files
}

fn damaged(file: &Path, damage: &Damage) -> Vec<u8> {
    let mut bytes = std::fs::read(file).unwrap();
    if bytes.starts_with(&[0x1f, 0x8b]) && !damage.is_raw {
        let packed = std::mem::take(&mut bytes);
        flate2::read::GzDecoder::new(&packed[..]).take(MOST_BYTES).read_to_end(&mut bytes).unwrap();
    }
    for (place, is_early, written) in &damage.edits {
        let at = place.index(if *is_early { bytes.len().min(2000) } else { bytes.len() });
        bytes[at..].iter_mut().zip(written).for_each(|(byte, written)| *byte = *written);
    }
    bytes.truncate(damage.cut.map_or(usize::MAX, |cut| cut.index(bytes.len())));
    bytes
}

/// Sums up and diagnoses a copy of `sample` with one file damaged, within a gibibyte and a minute.
fn read_damaged(sample: &str, damage: &Damage) -> Outcome {
    let sample = Path::new(sample);
    let has_companions =
        sample.extension().is_some_and(|ending| ending == "otf2") || sample.to_str().unwrap().contains(".prv");
    let whole = if has_companions { sample.parent().unwrap() } else { sample };
    let (sandbox, files) = (Sandbox::new(), files_under(whole));
    let inside = |path: &Path| path.strip_prefix(whole.parent().unwrap()).unwrap().to_str().unwrap().to_owned();
    // Among an OTF2 trace's many files, the first describe all others.
    let struck = damage.file.get(&files[..files.len().min(8)]);
    for file in &files {
        sandbox.write(&inside(file), if file == struck { damaged(file, damage) } else { std::fs::read(file).unwrap() });
    }
    let script = "ulimit -d 1048576; ulimit -t 60; \"$0\" summary \"$1\" --json && exec \"$0\" diagnose \"$1\"";
    let arguments = ["-c", script, env!("CARGO_BIN_EXE_tracescape"), &inside(sample)];
    Outcome::of(Command::new("sh").args(arguments).current_dir(sandbox.path("")).env("RAYON_NUM_THREADS", "2"))
}

/// `PROPTEST_CASES` asks for a longer search.
fn survives(samples: &[String], cases_of_each: u32) {
    let cases = std::env::var("PROPTEST_CASES").map_or(cases_of_each, |cases| cases.parse().unwrap());
    for (seed, sample) in (0..).zip(samples) {
        let config = ProptestConfig {
            cases,
            rng_seed: RngSeed::Fixed(seed),
            failure_persistence: None,
            max_shrink_iters: 50,
            ..ProptestConfig::default()
        };
        let outcome = TestRunner::new(config).run(&any_damage(), |damage| {
            let Outcome { status, stderr, .. } = read_damaged(sample, &damage);
            prop_assert!(status == Some(0) || status == Some(1) && stderr.contains("error: "), "{status:?}: {stderr}");
            Ok(())
        });
        outcome.unwrap_or_else(|failure| panic!("{sample}: {failure}"));
    }
}

#[test]
fn the_projects_own_samples_survive_damage() {
    let samples = ["otf2/rare-records.tar.gz", "two-ranks.paje", "two-ranks.trf", "two-ranks.csv"];
    survives(&samples.map(|name| format!("{}/tests/data/{name}", env!("CARGO_MANIFEST_DIR"))), 40);
}

#[test]
#[ignore = "needs TRACESCAPE_SHARED"]
fn every_sample_survives_damage() {
    survives(&every_sample(), 8);
}
