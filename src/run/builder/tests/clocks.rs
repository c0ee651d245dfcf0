//! Clocks that disagree.

use super::*;
use crate::run::builder::CollectiveCall;

const MS: Nanos = 1_000_000;
const LATENCY: Nanos = 5000;

/// Ranks in a ring, two on a host, that exchange messages for ten seconds. `error` is that of a host's clock.
fn ring(ranks: usize, error: impl Fn(usize, Nanos) -> Nanos) -> Run {
    let mut b = builder();
    let mut random = fastrand::Rng::with_seed(1);
    let local = |rank: usize, time: Nanos| time + error(rank / 2, time);
    let lanes: Vec<_> = (0..ranks).map(|_| lane(&mut b, "rank")).collect();
    for (rank, &(lane, track)) in lanes.iter().enumerate() {
        b.lane_mut(lane).host = Some(format!("host {}", rank / 2));
        span(&mut b, track, "work", local(rank, 0), local(rank, 10_000 * MS));
        for step in 1..200 {
            for peer in [(rank + 1) % ranks, (rank + ranks - 1) % ranks] {
                let sent = step * 50 * MS + random.i64(0..MS);
                let received = sent + LATENCY + random.i64(0..LATENCY);
                b.message((lane, local(rank, sent)), (lanes[peer].0, local(peer, received)), None, 7);
            }
        }
        b.relieve().unwrap();
    }
    finish(b)
}

#[track_caller]
fn assert_cured(run: &Run, slowest: Nanos) {
    let messages = run.processor_ids().flat_map(|rank| run.messages(rank, Direction::Sent, run.whole()).unwrap());
    let transits: Vec<_> = messages.map(|message| message.received - message.sent).collect();
    assert_eq!(transits.len(), run.processors().len() * 398);
    let (least, most) = (*transits.iter().min().unwrap(), *transits.iter().max().unwrap());
    assert!(least >= 0 && most <= slowest, "messages take {least} to {most} ns");
    assert_eq!(repairs(run).iter().map(|repair| repair.0).collect::<Vec<_>>(), [RepairKind::ClocksCorrected]);
}

#[test]
fn good_clocks_are_left_alone() {
    let run = ring(8, |host, _| host as Nanos * 1000);
    assert_eq!((repairs(&run), run.catalog().duration), (vec![], 10_000 * MS + 3000));
}

#[test]
fn an_offset_is_removed_with_the_empty_time_that_it_made() {
    let run = ring(8, |host, _| [0, 3000 * MS, -700 * MS, 2 * MS][host]);
    assert_cured(&run, 4 * LATENCY);
    assert!(run.catalog().duration - 10_000 * MS < 3 * LATENCY);
    assert!(run.processors().iter().all(|processor| processor.totals[Band::Compute] == 10_000 * MS));
    assert_eq!(run.catalog().repairs[0].detail.as_deref(), Some("by up to 3.7 s"));
}

#[test]
fn steady_drift_is_removed() {
    let drift = |host: usize, time: Nanos| (host as Nanos * 7 % 5 - 2) * (time / 20_000 + 40 * MS);
    assert_cured(&ring(64, drift), 4 * LATENCY);
}

#[test]
fn drift_that_turns_round_is_removed() {
    assert_cured(&ring(8, |host, time| host as Nanos % 2 * (time - 5000 * MS).abs() / 50_000), 5 * LATENCY);
}

#[test]
fn messages_that_no_clock_explains_are_kept_as_they_are() {
    let mut b = builder();
    let [(a, _), (z, _)] = ["a", "z"].map(|name| lane(&mut b, name));
    b.message((a, 100), (z, 40), None, 3);
    b.message((z, 100), (a, 40), None, 4);
    let run = finish(b);
    assert_eq!((repairs(&run), run.catalog().duration), (vec![(RepairKind::ReceiveBeforeSend, 2, "line 3")], 60));
}

#[test]
fn a_large_offset_with_drift_keeps_the_length_of_the_run() {
    for offset in [3000 * MS, 3_600_000 * MS] {
        let run = ring(16, |host, time| Nanos::from(host == 3) * offset + (host as Nanos % 3 - 1) * time / 50_000);
        assert_cured(&run, 4 * LATENCY);
        assert!((run.catalog().duration - 10_000 * MS).abs() < MS / 10, "{}", run.catalog().duration);
    }
}

/// The kinds of repair and the length in ms of a run of two lanes. The second one's clock is ahead by `offset`.
fn pair(offset: Nanos, step: impl Fn(&mut Builder, [LaneId; 2], Nanos)) -> (Vec<RepairKind>, Nanos) {
    let mut b = builder();
    let lanes = [0, offset].map(|start| {
        let (lane, track) = lane(&mut b, "rank");
        span(&mut b, track, "work", start, start + 100 * MS);
        lane
    });
    (1..20).for_each(|index| step(&mut b, lanes, index * 5 * MS));
    let run = finish(b);
    let mut kinds: Vec<_> = repairs(&run).iter().map(|repair| repair.0).collect();
    kinds.sort_unstable();
    (kinds, run.catalog().duration / MS)
}

#[test]
fn one_wrong_message_neither_causes_nor_blocks_a_correction() {
    let transit = |time| if time == 50 * MS { -4 * MS } else { LATENCY };
    let one_way = pair(0, |b, [a, z], time| b.message((a, time), (z, time + transit(time)), None, 1));
    assert_eq!(one_way, (vec![RepairKind::ReceiveBeforeSend], 100));
    let both_ways = pair(900 * MS, |b, [a, z], time| {
        b.message((a, time), (z, 900 * MS + time + transit(time)), None, 1);
        b.message((z, 900 * MS + time), (a, time + LATENCY), None, 1);
    });
    assert_eq!(both_ways, (vec![RepairKind::ReceiveBeforeSend, RepairKind::ClocksCorrected], 100));
}

#[test]
fn a_lost_send_is_not_blamed_on_the_clocks() {
    let found = pair(0, |b, [a, z], time| {
        if time != 10 * MS {
            b.message_end(Direction::Sent, 7, (a, time), None, 1);
        }
        b.message_end(Direction::Received, 7, (z, time + LATENCY), None, 1);
    });
    assert_eq!(found, (vec![RepairKind::ReceiveWithoutSend, RepairKind::ReceiveBeforeSend], 100));
}

#[test]
fn operations_that_all_must_enter_show_an_offset() {
    let run_of = |name: &str| {
        let mut b = builder();
        let (communicator, region) = (b.add_communicator("world", vec![]), b.region(name));
        for start in [0, 900 * MS, 0] {
            let (lane, track) = lane(&mut b, "rank");
            span(&mut b, track, "work", start, start + 100 * MS);
            for enter in (1..10).map(|step| start + step * 10 * MS) {
                let time = crate::run::TimeRange::new(enter, enter + LATENCY);
                b.collective(lane, CollectiveCall { communicator, time, region, root: None, bytes: 0, sequence: None });
            }
        }
        finish(b).catalog().duration / MS
    };
    let names = ["MPI_Barrier", "ncclKernel_AllReduce", "MPI_Bcast", "ncclKernel_Broadcast", "MPI_Scan"];
    assert_eq!(names.map(run_of), [100, 100, 1000, 1000, 1000]);
}
