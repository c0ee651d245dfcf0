use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::run::WaitState::{
    EarlyReduce, LateBroadcast, LateReceiver, LateSender, Lock, Straggler, ThreadBarrier, WaitAtBarrier, WaitAtNxn,
};
use crate::run::builder::CollectiveCall;

const SECOND: Nanos = 1_000_000_000;

/// Each wait as its processor, its state, the seconds lost and its cause.
fn waits(run: &Run) -> Vec<(u32, WaitState, Nanos, Option<u32>)> {
    let of =
        |id| run.waits(id, run.whole()).unwrap().map(move |wait| (id, wait.state(), wait.lost / SECOND, wait.cause()));
    run.processor_ids().flat_map(of).collect()
}

fn seconds_in(run: &Run, band: Band) -> Vec<Nanos> {
    run.processors().iter().map(|processor| processor.totals[band] / SECOND).collect()
}

/// Three ranks arrive at 1, 3 and 6, and all leave at 8.
fn collective(name: &str, root: Option<u32>) -> Run {
    let (mut script, arrivals) = (Script::ranks(3), [1, 3, 6]);
    script.meet(0, &arrivals, name, 8);
    let Script { builder, lanes } = &mut script;
    let (communicator, region) = (builder.add_communicator("world", vec![0, 1, 2]), builder.region(name));
    for (&(lane, _), arrival) in lanes.iter().zip(arrivals) {
        let time = TimeRange::new(nanos(arrival), nanos(8));
        builder.collective(lane, CollectiveCall { communicator, time, region, root, bytes: 8, sequence: None });
    }
    script.run()
}

#[test]
fn late_sender() {
    let mut script = Script::ranks(2);
    script
        .does(0, 0, &[("solve", 4), ("MPI_Send", 5)])
        .does(1, 0, &[("solve", 1), ("MPI_Recv", 6)])
        .sends((0, 4), (1, 6));
    let run = script.run();
    assert_eq!(waits(&run), [(1, LateSender, 3, Some(0))]);
    assert_eq!((seconds_in(&run, Band::Wait), seconds_in(&run, Band::Transfer)), (vec![0, 3], vec![1, 2]));
}

#[test]
fn a_wait_for_many_counts_only_the_latest() {
    let mut script = Script::ranks(3);
    script.does(0, 0, &[("solve", 1), ("MPI_Waitall", 7)]).sends((1, 5), (0, 7)).sends((2, 3), (0, 7));
    script.does(1, 0, &[("solve", 5), ("MPI_Isend", 5)]).does(2, 0, &[("solve", 3), ("MPI_Isend", 3)]);
    assert_eq!(waits(&script.run()), [(0, LateSender, 4, Some(1))]);
}

#[test]
fn late_receiver_unless_the_send_was_buffered() {
    for (send_ends, expected) in [(6, vec![(0, LateReceiver, 4, Some(1))]), (2, vec![])] {
        let mut script = Script::ranks(2);
        script.does(0, 0, &[("solve", 1), ("MPI_Send", send_ends)]).does(1, 0, &[("solve", 5), ("MPI_Recv", 7)]);
        script.sends((0, 1), (1, 7));
        assert_eq!(waits(&script.run()), expected);
    }
}

#[test]
fn all_wait_for_the_last_at_a_barrier_at_nxn_and_in_nccl() {
    for (name, state) in
        [("MPI_Barrier", WaitAtBarrier), ("MPI_Allreduce", WaitAtNxn), ("ncclKernel_AllReduce", Straggler)]
    {
        let run = collective(name, None);
        assert_eq!(waits(&run), [(0, state, 5, Some(2)), (1, state, 3, Some(2))]);
        assert_eq!(seconds_in(&run, Band::Transfer), [2, 2, 2]);
        assert_eq!(run.catalog().waiting_s.as_ref().unwrap()[&state].to_string(), "8");
    }
}

#[test]
fn late_broadcast_is_waiting_for_the_root_alone() {
    assert_eq!(waits(&collective("MPI_Bcast", Some(1))), [(0, LateBroadcast, 2, Some(1))]);
}

#[test]
fn early_reduce_is_the_root_waiting_for_the_last() {
    assert_eq!(waits(&collective("MPI_Reduce", Some(1))), [(1, EarlyReduce, 3, Some(2))]);
}

#[test]
fn thread_barriers_go_by_many_names() {
    for name in ["GOMP_Barrier", "OpenMP implicit barrier", "pthread_barrier_wait"] {
        let mut script = Script::threads(3);
        script.meet(0, &[1, 3, 6], name, 7).meet(7, &[9, 8, 8], name, 9);
        let run = script.run();
        let [first, second] = [Some(2), Some(0)];
        let expected = [(0, 5, first), (1, 3, first), (1, 1, second), (2, 1, second)];
        assert_eq!(waits(&run), expected.map(|(who, lost, cause)| (who, ThreadBarrier, lost, cause)), "{name}");
        assert_eq!(seconds_in(&run, Band::System), [1, 1, 1]);
    }
}

#[test]
fn a_lock_is_waited_for_until_its_holder_releases_it() {
    let mut script = Script::threads(2);
    script.does(0, 0, &[("solve", 6)]).does(1, 0, &[("solve", 1), ("omp_set_lock", 5), ("solve", 6)]);
    let release = script.builder.region("release lock 0");
    script.builder.event(script.lanes[0].0, nanos(4), release);
    let run = script.run();
    assert_eq!((waits(&run), seconds_in(&run, Band::System)), (vec![(1, Lock, 3, Some(0))], vec![0, 1]));
}

#[test]
fn a_task_inside_a_barrier_is_waited_for_and_may_wait_for_a_lock() {
    let mut script = Script::threads(2);
    script.meet(0, &[1, 3], "OpenMP barrier", 9).does(0, 2, &[("OpenMP task", 8)]).does(0, 4, &[("omp_set_lock", 6)]);
    let expected = [(0, ThreadBarrier, 1, None), (0, Lock, 2, None), (1, ThreadBarrier, 5, Some(0))];
    assert_eq!(waits(&script.run()), expected);
}

const NAMES: [&str; 11] = [
    "solve",
    "idle",
    "read",
    "MPI_Send",
    "MPI_Recv",
    "MPI_Isend",
    "MPI_Waitall",
    "MPI_Allreduce",
    "MPI_Bcast",
    "GOMP_Barrier",
    "omp_set_lock",
];

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn bands_add_up_and_any_run_is_diagnosed(
        are_threads in any::<bool>(),
        spans in prop::collection::vec((0..4_usize, 0..40, 0..12, 0..NAMES.len(), prop::bool::weighted(0.02)), 1..40),
        messages in prop::collection::vec((0..4_usize, 0..40, 0..4_usize, 0..6), 0..30),
        cut in 0.0..1.0,
    ) {
        let mut script = if are_threads { Script::threads(4) } else { Script::ranks(4) };
        for (who, start, length, name, is_endless) in spans {
            if is_endless {
                script.never_leaves(who, start, NAMES[name], None);
            } else {
                script.does(who, start, &[(NAMES[name], start + length)]);
            }
        }
        for (from, sent, to, flight) in messages {
            script.sends((from, sent), (to, sent + flight));
        }
        let run = script.run();
        let (whole, cut) = (run.whole(), run.whole().at(cut));
        for (id, processor) in run.processor_ids().zip(run.processors()) {
            prop_assert_eq!(processor.totals.total(), whole.to);
            prop_assert_eq!(run.band_times(id, TimeRange::new(0, cut)).unwrap().total(), cut);
            prop_assert!(run.waits(id, whole).unwrap().map(|wait| wait.lost).sum::<Nanos>() <= processor.totals[Band::Wait]);
        }
        let diagnosis = Diagnosis::of(&run, &Progress::default()).unwrap();
        let legs = diagnosis.critical_path.unwrap().legs;
        prop_assert!(legs.windows(2).all(|pair| pair[0].range.to == pair[1].range.from));
        for Finding { text, lost_share, .. } in diagnosis.findings {
            prop_assert!((0.0..=1.0).contains(&lost_share) && !text.contains("NaN") && !text.contains("inf"), "{text}");
        }
    }
}
