use super::*;

/// Rank 0 works for 3 s and sends to 1, which passes it on at once to 2. That then works for 1 s.
fn relay() -> Script {
    let mut script = Script::ranks(3);
    script.does(0, 0, &[("solve", 3), ("MPI_Send", 3)]).sends((0, 3), (1, 3));
    script.does(1, 0, &[("MPI_Recv", 3), ("MPI_Send", 3)]).sends((1, 3), (2, 3));
    script.does(2, 0, &[("MPI_Recv", 3), ("finish", 4)]);
    script
}

#[test]
fn a_delay_is_followed_back_through_a_waiter() {
    let run = relay().run();
    let actors = Actors::of(&run);
    let delays = Evidence::gather(&run, &actors).unwrap().delays;
    let costs = [delays.of_actor(0), delays.of_actor(1), delays.of_actor(2), delays.indirect_s];
    assert_eq!(costs.map(nanos), [6, 0, 0, 3].map(nanos));
}

#[test]
fn a_wait_is_split_between_its_causes_work_and_waiting() {
    let mut script = Script::ranks(3);
    script.does(0, 0, &[("solve", 3), ("MPI_Send", 3)]).sends((0, 3), (1, 3));
    script.does(1, 0, &[("MPI_Recv", 3), ("solve", 5), ("MPI_Send", 5)]).sends((1, 5), (2, 5));
    script.does(2, 0, &[("solve", 1), ("MPI_Recv", 5)]);
    let run = script.run();
    let actors = Actors::of(&run);
    let delays = Evidence::gather(&run, &actors).unwrap().delays;
    // Rank 2 waits 4 s for rank 1, which works 1 s longer than it and waits 3 s.
    assert_eq!([0, 1, 2].map(|actor| nanos(delays.of_actor(actor))), [6, 1, 0].map(nanos));
}

#[test]
fn the_critical_path_passes_from_cause_to_waiter() {
    let path = relay().diagnosis().critical_path.unwrap();
    let leg = |processor, from, to| Leg { processor, range: TimeRange::new(nanos(from), nanos(to)) };
    assert_eq!((&path.legs[..], path.hand_overs), (&[leg(0, 0, 3), leg(2, 3, 4)][..], 1));
    assert_eq!(
        [path.length_s, path.bands_s[&Band::Compute], path.bands_s[&Band::Wait]].map(nanos),
        [4, 4, 0].map(nanos)
    );
    let first = &path.regions[0];
    assert_eq!((first.name.as_str(), nanos(first.time_s), nanos(first.imbalance_s)), ("solve", nanos(3), nanos(2)));
}

#[test]
fn a_deadlock_names_its_cycle_and_not_those_that_wait_for_it() {
    let mut script = Script::ranks(4);
    for (who, peer) in [(0, 1), (1, 2), (2, 3), (3, 1)] {
        script.does(who, 0, &[("solve", 2)]).never_leaves(who, 2, "MPI_Recv", Some(peer));
    }
    script.builder.see(nanos(5));
    let diagnosis = script.diagnosis();
    assert_first(&diagnosis, Why::Deadlock, &[1, 2, 3], 12.0);
    assert!(diagnosis.findings[0].text.contains("rank 3 waits in `MPI_Recv` for rank 1"));
    assert_eq!(diagnosis.verdict, "The run did not finish.");
}

#[test]
fn a_rank_that_never_arrives_is_named_with_what_it_did() {
    let mut script = Script::ranks(4);
    for who in [0, 1, 3] {
        script.does(who, 0, &[("solve", 2)]).never_leaves(who, 2, "MPI_Allreduce", None);
    }
    script.does(2, 0, &[("solve", 1), ("refine", 6)]);
    let diagnosis = script.diagnosis();
    assert_first(&diagnosis, Why::NeverArrived, &[2], 12.0);
    assert!(diagnosis.findings[0].text.ends_with("The last thing that rank 2 began was `refine`, at 1 s."));
}

#[test]
fn the_critical_path_passes_from_a_resting_worker_to_its_main_thread() {
    let mut script = Script::threads(2);
    script.builder.lane_mut(script.lanes[1].0).kind = crate::run::Kind::Worker;
    script.does(0, 0, &[("prepare", 4), ("solve", 5)]).does(1, 4, &[("solve", 7)]);
    let path = script.diagnosis().critical_path.unwrap();
    let regions: Vec<_> = path.regions.iter().map(|region| (region.name.as_str(), nanos(region.time_s))).collect();
    assert_eq!((regions, path.hand_overs), (vec![("prepare", nanos(4)), ("solve", nanos(3))], 1));
}

#[test]
fn the_critical_path_counts_an_instant_once_on_several_tracks() {
    let mut script = relay();
    let (track, region) = (script.builder.add_track(script.lanes[0].0), script.builder.region("phase"));
    script.builder.span(track, nanos(1), Some(nanos(2)), region, 1);
    let path = script.diagnosis().critical_path.unwrap();
    assert_eq!(nanos(path.regions.iter().map(|region| region.time_s).sum::<f64>()), nanos(4));
}
