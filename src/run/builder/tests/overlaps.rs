//! Spans that come whole, overlap, or end out of turn.

use super::*;

const US: Nanos = 1000;

fn whole(spans: &[(&str, Nanos, Nanos)], kind: Kind) -> Run {
    let mut b = builder();
    let (lane, track) = lane(&mut b, "a");
    b.lane_mut(lane).kind = kind;
    for &(name, start, end) in spans {
        let region = b.region(name);
        b.span(track, start, Some(end), region, 1);
    }
    finish(b)
}

/// The start, end, track and depth of each span.
fn places(run: &Run) -> Vec<(Nanos, Nanos, u16, u16)> {
    run.spans(0, run.whole()).unwrap().map(|span| (span.start, span.end, span.track, span.depth)).collect()
}

#[test]
fn what_overlaps_goes_on_a_further_track_with_its_callees() {
    let spans =
        [("work", 0, 30 * US), ("wait", 20 * US, 60 * US), ("send", 22 * US, 24 * US), ("work", 70 * US, 80 * US)];
    let run = whole(&spans, Kind::Main);
    assert_eq!(
        places(&run).iter().map(|place| (place.2, place.3)).collect::<Vec<_>>(),
        [(0, 0), (1, 0), (1, 1), (0, 0)]
    );
    let totals =
        |run: &Run| [Band::Compute, Band::Transfer, Band::Wait].map(|band| run.processors()[0].totals[band] / US);
    assert_eq!(totals(&run), [30, 2, 38]);
    assert_eq!(totals(&whole(&spans, Kind::Gpu)), [40, 0, 30]);
}

#[test]
fn rounding_does_not_break_nesting() {
    let run = whole(&[("main", 0, 9000), ("work", 0, 4001), ("wait", 4000, 9001)], Kind::Main);
    assert_eq!(places(&run), [(0, 9000, 0, 0), (0, 4001, 0, 1), (4000, 9001, 0, 1)]);
    assert_eq!(bands(&run, 0, 0, 9001), [(Band::Compute, 4000), (Band::Wait, 5001)]);
}

#[test]
fn the_file_says_whether_an_instant_is_inside_the_span_that_starts_with_it() {
    let run = whole(&[("before", 0, 0), ("long", 0, 5), ("inside", 0, 0), ("after", 5, 5)], Kind::Main);
    assert_eq!(places(&run).iter().map(|place| place.3).collect::<Vec<_>>(), [0, 0, 1, 0]);
}

#[test]
fn a_staircase_of_overlaps_keeps_every_span() {
    let spans: Vec<_> = (0..500).map(|step| ("work", step * 2 * US, (step * 2 + 2000) * US)).collect();
    let run = whole(&spans, Kind::Main);
    assert_eq!((run.catalog().spans, bands(&run, 0, 0, 2998 * US)), (500, vec![(Band::Compute, 2998 * US)]));
}

/// `+f` enters and `-f` leaves, ten microseconds apart.
fn named_ends(changes: &str) -> Run {
    let mut b = builder();
    let (_, track) = lane(&mut b, "a");
    for (line, change) in (0..).zip(changes.split(' ')) {
        let (region, time) = (b.region(&change[1..]), line as Nanos * 10 * US);
        if change.starts_with('+') {
            b.enter(track, time, region, line);
        } else {
            b.leave_region(track, time, region, line);
        }
    }
    finish(b)
}

#[test]
fn ends_that_name_their_region_close_the_right_span() {
    let ends = |run: &Run| places(run).iter().map(|place| place.1 / US).collect::<Vec<_>>();
    for (changes, expected, repair) in [
        ("+f +g -f +h -h", vec![20, 20, 40], Some((RepairKind::EndedWithCaller, 1, "line 1"))),
        ("+f +g -f -g", vec![20, 30], None),
        ("+f +g -x -f", vec![30, 20], Some((RepairKind::MisnamedEnd, 1, "line 2"))),
        ("+f -x -f", vec![20], Some((RepairKind::EndWithoutBegin, 1, "line 1"))),
    ] {
        let run = named_ends(changes);
        assert_eq!((ends(&run), repairs(&run)), (expected, Vec::from_iter(repair)), "{changes}");
    }
}
