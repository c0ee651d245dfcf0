use std::fs::File;
use std::sync::Arc;
use std::time::Instant;

use proptest::prelude::*;

use super::ledger::Ledger;
use super::protocol::Line;
use super::recording::Tape;
use super::{Snapshot, limits};
use crate::analysis::{Diagnosis, Summary, region_times};
use crate::run::{Band, Direction, Nanos, Progress, Run, TimeRange, Traffic};

const MS: Nanos = 1_000_000;

fn ms(from: Nanos, to: Nanos) -> TimeRange {
    TimeRange::new(from * MS, to * MS)
}

fn of_ranks(ranks: u32) -> Ledger {
    let mut ledger = Ledger::default();
    (0..ranks).for_each(|rank| ledger.join(rank, ranks, "", 0).unwrap());
    ledger
}

fn try_to_say(ledger: &mut Ledger, rank: u32, at_ms: Nanos, lines: &str) -> Result<(), String> {
    lines.split(';').try_for_each(|line| ledger.take(rank, Line::parse(line)?, at_ms * MS).map(drop))
}

/// Hands over `lines`, and ends a slice.
fn say(ledger: &mut Ledger, rank: u32, at_ms: Nanos, lines: &str) {
    try_to_say(ledger, rank, at_ms, lines).unwrap();
    ledger.advance(at_ms * MS);
}

fn snapshot(ledger: &Ledger) -> Snapshot {
    Snapshot { sliced: ledger.run().unwrap(), grid: Arc::default(), began: Instant::now() }
}

fn ended(mut ledger: Ledger, at_ms: Nanos) -> Run {
    (0..ledger.counts(0).ranks).for_each(|rank| ledger.leave(rank));
    ledger.advance(at_ms * MS);
    snapshot(&ledger).run().unwrap()
}

fn bands(run: &Run, rank: u32, range: TimeRange) -> [Nanos; 3] {
    let times = run.band_times(rank, range).unwrap();
    [Band::Compute, Band::Wait, Band::Idle].map(|band| (times[band] + MS / 2) / MS)
}

#[test]
fn two_reports_by_hand() {
    let mut ledger = of_ranks(2);
    say(
        &mut ledger,
        0,
        100,
        "time 0.08 1 auto solve; time 0.02 4 auto solve/MPI_Wait; sent 1 10 80; metric 3 t; report 7",
    );
    say(&mut ledger, 1, 150, "time 0.1 1 io dump; sent - 1 5; report");
    // It is held up for 30 ms on its way.
    say(
        &mut ledger,
        0,
        230,
        "time 0.12 1 auto solve; time 0.08 8 auto solve/MPI_Wait; sent 1 30 480; metric 5 t; report 7.1",
    );
    let run = ended(ledger, 400);

    assert_eq!(run.catalog().duration / MS, 200);
    assert_eq!(
        [ms(0, 100), ms(100, 200), ms(50, 150)].map(|range| bands(&run, 0, range)),
        [[80, 20, 0], [40, 60, 0], [60, 40, 0]]
    );
    assert_eq!([ms(0, 50), ms(50, 150)].map(|range| run.band_times(1, range).unwrap()[Band::Io]), [0, 100 * MS]);
    let regions = region_times(&run, 0..1, ms(0, 100)).unwrap();
    let regions: Vec<_> = regions.iter().map(|each| (&*each.name, each.calls, each.inclusive_s)).collect();
    assert_eq!(regions, [("solve", 1, 0.1), ("MPI_Wait", 4, 0.02)]);

    let all = Traffic { count: 30, bytes: 480 };
    assert_eq!(run.catalog().messages, Traffic { count: 31, bytes: 485 });
    assert_eq!(run.traffic(0, Direction::Sent, ms(0, 50)).unwrap(), Traffic { count: 5, bytes: 40 });
    assert_eq!(run.flows(1, Direction::Received, run.whole()).unwrap(), [(0, all)]);
    assert_eq!(run.flows(1, Direction::Sent, run.whole()).unwrap(), []);
    let means = [ms(10, 20), ms(50, 150), ms(160, 160)].map(|range| run.counter_mean(0, range).unwrap().round());
    assert_eq!(means.map(|mean| mean as i32), [3, 4, 5]);
}

#[test]
fn a_silence_stays_in_the_past_unless_it_is_accounted_for() {
    let mut ledger = of_ranks(2);
    (0..2).for_each(|rank| say(&mut ledger, rank, 100, "time 0.1 1 auto work; report"));
    ledger.advance(3000 * MS);
    assert_eq!(ledger.counts(3000 * MS).silent, 2);
    assert_eq!(snapshot(&ledger).run().unwrap().silence(0, 2100 * MS, Nanos::MAX).unwrap(), 2000 * MS);

    say(&mut ledger, 0, 5100, "time 0.2 1 auto work; report");
    say(&mut ledger, 1, 5100, "time 5.1 1 auto work; report");
    let run = ended(ledger, 5200);
    let silences = |rank| [2100, 5050].map(|at| run.silence(rank, at * MS, Nanos::MAX).unwrap() / MS);
    assert_eq!([silences(0), silences(1)], [[2000, 0], [0, 0]]);
    assert_eq!([bands(&run, 0, ms(100, 5000)), bands(&run, 0, ms(5000, 5100))], [[0, 0, 4900], [100, 0, 0]]);
}

#[test]
fn the_run_waits_a_moment_for_a_late_rank_and_no_longer() {
    let mut ledger = of_ranks(2);
    for at in [100, 200] {
        (0..2).for_each(|rank| say(&mut ledger, rank, at, "report"));
    }
    let reaches = [300, 400, 500].map(|at| {
        say(&mut ledger, 0, at, "report");
        ledger.run().unwrap().duration / MS
    });
    assert_eq!(reaches, [200, 200, 500]);
}

#[test]
fn totals_go_on_over_a_new_connection_and_begin_again_after_bye() {
    let mut ledger = of_ranks(1);
    for (at, lines) in [
        (100, "sent 0 5 50; report"),
        (200, "sent 0 7 70; report; bye"),
        (300, "sent 0 9 90; report"),
        (400, "sent 0 1 10; report"),
    ] {
        ledger.join(0, 1, "", at * MS).unwrap();
        say(&mut ledger, 0, at, lines);
        ledger.leave(0);
    }
    assert_eq!(ended(ledger, 500).catalog().messages, Traffic { count: 17, bytes: 170 });
}

/// Rank 1 works a quarter of the time, and from the middle on a half.
fn steps(ledger: &mut Ledger, count: Nanos, step_ms: Nanos, mut each: impl FnMut(&Ledger)) {
    for step in 1..=count {
        let worked = [step * step_ms, (step + (step - count / 2).max(0)) * step_ms / 4];
        for rank in [0, 1] {
            let lines =
                format!("time {}e-3 {step} auto work; sent {} {step} {}; report", worked[rank], 1 - rank, step * 8);
            try_to_say(ledger, rank as u32, step * step_ms, &lines).unwrap();
        }
        ledger.advance(step * step_ms * MS);
        each(ledger);
    }
}

#[test]
fn an_hour_is_coarsened_with_exact_totals_and_a_sharp_present() {
    let mut ledger = of_ranks(2);
    steps(&mut ledger, 4000, 900, |_| {});
    let times: Vec<_> = ledger.run().unwrap().slices.iter().map(|slice| slice.time / MS).collect();
    assert_eq!(times.len(), limits::SLICES);
    assert!(times.windows(2).all(|pair| pair[1] - pair[0] <= 9000));
    assert!(times.windows(2).rev().take(100).all(|pair| pair[1] - pair[0] == 900));
    let run = ended(ledger, 3_600_001);
    assert_eq!(run.catalog().messages, Traffic { count: 8000, bytes: 64_000 });
    assert_eq!([ms(0, 1_000_000), ms(2_000_000, 3_000_000)].map(|range| bands(&run, 1, range)[0]), [250_000, 500_000]);
}

#[test]
fn a_recording_opens_wherever_it_is_cut_and_is_written_again_when_it_grows() {
    let folder = tempfile::tempdir().unwrap();
    let (path, cut) = (folder.path().join("run.tscape"), folder.path().join("cut.tscape"));
    let (mut tape, mut ledger, mut sizes) = (Tape { path: path.clone(), recorder: None }, of_ranks(2), Vec::new());
    steps(&mut ledger, 900, 100, |ledger| {
        tape.add(&snapshot(ledger)).unwrap();
        sizes.push(path.metadata().unwrap().len() as usize);
    });
    assert!(!sizes.is_sorted() && sizes.iter().all(|&size| (size as u64) < limits::RECORDING_BYTES + 4096));

    let (bytes, summary) = (std::fs::read(&path).unwrap(), |run: &Run| Summary::of(run, ms(5000, 70_000)).unwrap());
    assert_eq!(summary(&Run::open(&File::open(&path).unwrap()).unwrap()), summary(&snapshot(&ledger).run().unwrap()));
    for length in (sizes[898]..sizes[899]).step_by(41) {
        std::fs::write(&cut, &bytes[..length]).unwrap();
        assert_eq!(Run::open(&File::open(&cut).unwrap()).unwrap().catalog().messages.count, 2 * 899);
    }
    let mut damaged = bytes;
    damaged[16 + 48 + 3] ^= 1;
    std::fs::write(&cut, damaged).unwrap();
    let error = Run::open(&File::open(&cut).unwrap()).unwrap().band_times(0, ms(0, 50)).unwrap_err();
    assert!(error.to_string().contains("damaged at byte 16"), "{error}");
}

#[test]
fn a_turn_goes_to_all_holders_and_is_marked_once_when_it_is_taken() {
    let mut ledger = of_ranks(3);
    (1..3).for_each(|rank| say(&mut ledger, rank, 100, "knob 0 1 0 load share; report"));
    assert_eq!(ledger.knobs.turn("load share", 7.0), Some(("set 1.0 load share\n".to_owned(), vec![1, 2])));
    assert_eq!([ledger.knobs.turn("other", 0.0), ledger.knobs.turn("load share", f64::NAN)], [None, None]);
    assert_eq!(ledger.knobs.marks, []);
    for (rank, at, value) in [(2, 200, 0.4), (1, 300, 0.5), (1, 400, 1.0), (2, 500, 1.0)] {
        say(&mut ledger, rank, at, &format!("knob 0 1 {value} load share; report"));
    }
    assert_eq!(ledger.knobs.marks, [(400 * MS, "load share = 1".to_owned())]);
    let late = ledger.take(0, Line::parse("knob 0 2 1 load share").unwrap(), 600 * MS);
    assert_eq!(late, Ok(Some("set 1.0 load share\n".to_owned())));
}

#[test]
fn lines_may_be_typed_loosely_and_faults_are_named() {
    let clean = Line::Time { time: 1500 * MS, calls: 2, band: Some(Band::Wait), path: "a b/c" };
    assert_eq!(Line::parse("\u{feff} TIME\t1,5  2 Wait a b/c \r"), Ok(clean));
    let many = |count: usize, line: fn(usize) -> String| (0..=count).map(line).collect::<Vec<_>>().join(";");
    for (lines, words) in [
        ("time -1 1 auto a", "\"-1\" is not a number of seconds"),
        ("time 1 1 nap a", "not a band"),
        ("time 1 1 auto", "name is missing"),
        ("sent 2 1 1", "none of the 2 ranks"),
        ("sent 1 1 1 1", "too many"),
        ("metric nan a", "not a number"),
        ("knob 1 0 0 a", "range that rises"),
        ("grid 200x200", "more than 16384 cells"),
        ("hello secret 0 99999", "more than 16384 ranks"),
        ("hello secret 0 1", "only once"),
        (&format!("time 1 1 auto {}z", "a/".repeat(limits::DEPTH)), "more than 16 names"),
        (&many(limits::SUMS_OF_A_RANK, |index| format!("time 1 1 auto {index}")), "more than 512"),
        (&many(limits::METRICS_OF_A_RANK, |index| format!("metric 1 {index}")), "more than 32 metrics"),
        (&many(limits::KNOBS_OF_A_RANK, |index| format!("knob 0 1 0 {index}")), "more than 16 knobs"),
    ] {
        let refusal = try_to_say(&mut of_ranks(2), 0, 1, lines).unwrap_err();
        assert!(refusal.contains(words), "{refusal}");
    }
}

fn any_line() -> impl Strategy<Value = String> {
    let number =
        || prop::sample::select(&["0", "1", "0.05", "3", "1e-9", "1152921504", "9999999999999999999", "-1e100"]);
    let name = prop::sample::select(&["a", "a/b", "/", "MPI_Wait", "idle", "a//\u{202e}"]);
    (0..8_usize, number(), number(), number(), name).prop_map(|(kind, a, b, c, name)| match kind {
        0 => format!("time {a} {b} auto {name}"),
        1 => format!("sent {a} {b} {c}"),
        2 => format!("metric {a} {name}"),
        3 => format!("knob {a} {b} {c} {name}"),
        4 => format!("mark {name}; dropped {a}; grid {b}x{c}"),
        5 => "report".to_owned(),
        _ => format!("report {a}"),
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn whatever_is_claimed_the_bands_fill_the_time(lines in prop::collection::vec((0..4_u32, 0..700_i64, any_line()), 1..80)) {
        let (mut ledger, mut now) = (of_ranks(4), 0);
        for (rank, pause, line) in lines.into_iter().chain([(0, 0, "report".to_owned())]) {
            now += pause;
            _ = try_to_say(&mut ledger, rank, now, &line);
            ledger.advance(now * MS);
        }
        let run = ended(ledger, now);
        let part = TimeRange::new(run.whole().at(0.3), run.whole().at(0.8));
        for rank in run.processor_ids() {
            prop_assert_eq!(run.band_times(rank, part).unwrap().total(), part.length());
        }
        Summary::of(&run, part).unwrap();
        Diagnosis::of(&run, &Progress::default()).unwrap();
    }
}
