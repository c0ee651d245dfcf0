//! Cases worked by hand, and the simulator against a plain model of its rules.

use std::collections::HashMap;
use std::fmt::Write;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::MemoryOptions;
use crate::analysis::{Lock, Tally};
use crate::import::testing::repairs;
use crate::run::memory::{MissClass, Order};
use crate::run::{BandRules, Progress, RepairKind, Run};

fn simulated(trace: &str, cache: &str) -> Run {
    let (file, progress) = (tempfile::NamedTempFile::new().unwrap(), Progress::default());
    std::fs::write(&file, trace).unwrap();
    let options = MemoryOptions { cache: Some(cache.parse().unwrap()), ..MemoryOptions::default() };
    let builder = crate::import::read(file.path(), BandRules::default(), None, options, &progress).unwrap();
    builder.into_run(None, &progress).unwrap()
}

/// Cold, capacity, conflict, true sharing and false sharing.
fn counts(run: &Run) -> [u64; 5] {
    let misses = Tally::of_all(run.memory().unwrap()).misses;
    MissClass::ALL.map(|class| misses[class])
}

/// The misses of 8-byte accesses that are written as thread, operation and address.
fn misses(accesses: &str, cache: &str) -> [u64; 5] {
    let rows = accesses.split_terminator(';').map(|access| access.trim().replace(' ', ",") + ",8\n");
    counts(&simulated(&format!("thread,op,address,size\n{}", rows.collect::<String>()), cache))
}

#[test]
fn a_line_is_cold_once_for_each_thread_and_an_access_may_span_two() {
    assert_eq!(misses("0 R 0; 0 R 8; 1 R 0; 0 R 0; 1 R 8", "1K:2:64"), [2, 0, 0, 0, 0]);
    assert_eq!(misses("0 R 60; 0 R 64", "1K:2:64"), [2, 0, 0, 0, 0]);
}

#[test]
fn three_lines_in_turn_exceed_the_capacity_of_two() {
    assert_eq!(misses(&"0 R 0; 0 R 64; 0 R 128;".repeat(10), "128:2:64"), [3, 27, 0, 0, 0]);
}

#[test]
fn two_lines_of_one_set_conflict() {
    assert_eq!(misses(&"0 R 0; 0 R 1024;".repeat(10), "1K:1:64"), [2, 0, 18, 0, 0]);
    assert_eq!(misses(&"0 R 0; 0 R 1024;".repeat(10), "1K:2:64"), [2, 0, 0, 0, 0]);
    assert_eq!(misses(&"0 R 0; 0 R 192;".repeat(10), "192:1:64"), [2, 0, 18, 0, 0]);
}

#[test]
fn sharing_is_true_on_the_same_bytes_and_false_on_others() {
    assert_eq!(misses(&"0 W 0; 1 W 0;".repeat(10), "1K:2:64"), [2, 0, 0, 18, 0]);
    assert_eq!(misses(&"0 W 0; 1 W 8;".repeat(10), "1K:2:64"), [2, 0, 0, 0, 18]);
    assert_eq!(misses(&"0 W 0; 1 W 64;".repeat(10), "1K:2:64"), [2, 0, 0, 0, 0]);
}

#[test]
fn a_miss_is_true_sharing_if_the_written_bytes_are_needed_before_the_line_is_lost() {
    assert_eq!(misses("0 R 0; 1 W 8; 0 R 0", "1K:2:64"), [2, 0, 0, 0, 1]);
    assert_eq!(misses("0 R 0; 1 W 8; 0 R 0; 0 R 8; 0 R 8", "1K:2:64"), [2, 0, 0, 1, 0]);
    assert_eq!(misses("0 R 0; 1 W 8; 0 R 0; 1 W 16; 0 R 8", "1K:2:64"), [2, 0, 0, 1, 1]);
}

#[test]
fn only_a_write_to_a_shared_line_is_an_upgrade() {
    let upgrades = |rows: &str| simulated(&format!("thread,op,address\n{rows}"), "1K:2:64").memory().unwrap().upgrades;
    assert_eq!([upgrades("0,R,0\n0,W,0\n"), upgrades("0,R,0\n1,R,0\n0,W,0\n0,W,0\n")], [0, 1]);
}

#[derive(Clone, Default)]
struct Model {
    /// Each with the most recent line last.
    sets: [Vec<u64>; 2],
    associative: Vec<u64>,
    /// For each line that it held: whether that was invalidated, and the words that others wrote.
    past: HashMap<u64, (bool, u8)>,
}

/// The rules as docs/memory.md states them, for caches of two sets and two ways.
fn modelled(accesses: &[(usize, bool, u64, u8)]) -> [u64; 5] {
    let (mut cores, mut counts) = (vec![Model::default(); 3], [0; 5]);
    let refresh = |lines: &mut Vec<u64>, line, room| {
        let was_there = lines.contains(&line);
        lines.retain(|&other| other != line);
        lines.push(line);
        lines.drain(..lines.len().saturating_sub(room));
        was_there
    };
    for &(thread, writes, line, word) in accesses {
        let (core, set) = (&mut cores[thread], line as usize % 2);
        let (hits, would_hit) = (refresh(&mut core.sets[set], line, 2), refresh(&mut core.associative, line, 4));
        let past = core.past.get(&line).copied();
        let (is_needed, foreign) = past.map_or((false, 0), |past| (past.1 >> word & 1 > 0, past.1));
        let class = match past {
            _ if hits => None,
            None => Some(0),
            Some((false, _)) => Some(1 + usize::from(would_hit)),
            Some((true, _)) => Some(4 - usize::from(is_needed)),
        };
        if let Some(class) = class {
            counts[class] += 1;
        }
        if hits && is_needed {
            (counts[3], counts[4]) = (counts[3] + 1, counts[4] - 1);
        }
        core.past.insert(line, (false, if is_needed || class.is_some_and(|class| class < 4) { 0 } else { foreign }));
        for (_, other) in cores.iter_mut().enumerate().filter(|other| writes && other.0 != thread) {
            let holds = other.sets[set].contains(&line);
            other.past.entry(line).and_modify(|past| *past = (past.0 || holds, past.1 | 1 << word));
            other.sets[set].retain(|&held| held != line);
        }
    }
    counts
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_simulator_follows_its_rules(accesses in prop::collection::vec((0..3_usize, any::<bool>(), 0..7_u64, 0..4_u8), 1..400)) {
        let mut table = "thread,op,address,size\n".to_owned();
        for &(thread, writes, line, word) in &accesses {
            writeln!(table, "{thread},{},{},8", if writes { 'W' } else { 'R' }, line * 64 + u64::from(word) * 8).unwrap();
        }
        let run = simulated(&table, "256:2:64");
        prop_assert_eq!(counts(&run), modelled(&accesses));
        let by_line: crate::run::memory::Misses = run.memory().unwrap().uses.all().map(|(_, used)| used.misses).sum();
        prop_assert_eq!(by_line, Tally::of_all(run.memory().unwrap()).misses);
    }
}

const CREATE: &str = "--1--   SCHED[1]: releasing lock (VG_(vg_yield)) -> VgTs_Yielding\n";

/// A log in which the main thread starts two others. Those run one after the other in the same slot.
fn log(opening: &str, bodies: [String; 2]) -> String {
    let main = "--1--   SCHED[1]:  acquired lock (VG_(vg_yield))\n";
    let begin = "--1--   SCHED[2]:  acquired lock (thread_wrapper(starting new thread))\n";
    format!("==1== Lackey, an example Valgrind tool\n{main}{opening}")
        + &bodies.map(|body| format!("{CREATE}{begin}{body}--1--   SCHED[2]: exiting VG_(scheduler)\n{main}")).concat()
}

fn work(instructions: usize) -> String {
    "I  00401000,3\n".repeat(instructions)
}

#[test]
fn threads_that_valgrind_ran_in_turn_are_interleaved() {
    let writing = |address: &str| format!("{} S {address},8\n", work(8)).repeat(100);
    let run = simulated(&log("", ["00404000", "00404008"].map(writing)), "32K:8:64");
    let [cold, 0, 0, 0, false_sharing] = counts(&run) else { panic!("{:?}", counts(&run)) };
    assert!(cold == 2 && false_sharing > 190, "{:?}", counts(&run));
    assert_eq!((run.memory().unwrap().order, run.processors().len()), (Order::Interleaved, 3));
}

#[test]
fn marks_make_threads_wait_for_locks_and_barriers() {
    let mark = |word: &str, address: &str| format!("**1** tracescape {word} {address} 0 401000\n");
    let locked =
        |before, inside| work(before) + &mark("lock_acquire", "500") + &work(inside) + &mark("lock_release", "500");
    let (enter, leave) = (mark("barrier_enter", "600"), mark("barrier_leave", "600"));
    // The first in the log asks at 30, and the second holds the lock from 10 to 110.
    let bodies = [locked(30, 50) + &enter, locked(10, 100) + &enter + &leave];
    let run = simulated(&log(&(mark("base", "0") + "I  00401000,0\n L 00000000,8\n"), bodies), "32K:8:64");
    let locks = Lock::all(&run).unwrap();
    let start = locks[0].turns[0].got - 10;
    let turns = |lock: &Lock| {
        lock.turns.iter().map(|t| (t.processor, [t.asked, t.got, t.left].map(|time| time - start))).collect::<Vec<_>>()
    };
    assert_eq!(turns(&locks[0]), [(2, [10, 10, 110]), (1, [30, 110, 160])]);
    assert_eq!(turns(&locks[1]), [(2, [110, 160, 160])]);
}

#[test]
fn locks_that_deadlock_in_the_new_order_lose_no_access() {
    let nested = |[outer, inner]: [u8; 2]| {
        let mark = |word: &str, lock| format!("**1** tracescape lock_{word} {lock} 0 0\n{} L 00404000,8\n", work(20));
        [("acquire", outer), ("acquire", inner), ("release", inner), ("release", outer)]
            .map(|(w, l)| mark(w, l))
            .concat()
    };
    assert_eq!(simulated(&log("", [[1, 2], [2, 1]].map(nested)), "1K:1:64").memory().unwrap().all_accesses(), 8);
}

#[test]
fn what_cannot_be_read_is_counted() {
    let run = simulated("I  00401000,3\n L 00404000,8\nhello\n M 00404000,8\n L 0040", "1K:1:64");
    assert_eq!(
        (repairs(&run), run.memory().unwrap().all_accesses()),
        (vec![(RepairKind::UnknownRecord, 2, "line 3")], 3)
    );
    let run = simulated("op,address,size\nR,0x10,8\nX,0x10,8\nR,0xg,8\nR\nR,0x10,99999999\n", "1K:1:64");
    let expected = [
        (RepairKind::UnknownRecord, 1, "line 3"),
        (RepairKind::BadNumber, 2, "line 4"),
        (RepairKind::MissingFields, 1, "line 5"),
    ];
    assert_eq!(repairs(&run), expected);
}
