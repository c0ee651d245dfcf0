use std::fmt::Write;

use crate::import::testing::{read_bytes, read_files, repairs, summary};
use crate::run::{Band, RepairKind, Run, Source};

type Row<'a> = (&'a str, u32, u32, u32);

/// `main` calls `a` and `b`, and both call `MPI_Recv`. Each row has calls, exclusive and inclusive seconds.
const FLAT: [Row; 5] =
    [("top", 1, 1, 20), ("main", 1, 2, 19), ("a", 2, 3, 7), ("b", 1, 4, 10), ("MPI_Recv()", 5, 10, 10)];

fn file(metric: &str, rows: &[Row]) -> String {
    let mut text =
        format!("{} templated_functions_MULTI_{metric}\n# Name Calls Subrs Excl Incl ProfileCalls # ", rows.len());
    text += "<metadata><attribute><name>Hostname</name><value>n1</value></attribute></metadata>\n";
    for (name, calls, exclusive, inclusive) in rows {
        writeln!(text, "\"{name}  \" {calls} 0 {exclusive}.0E+06 {inclusive}000000 0 GROUP=\"TAU_USER\" ").unwrap();
    }
    text + "0 aggregates\n"
}

fn assert_totals(run: &Run, flat: &[Row]) {
    let regions = summary(run).regions;
    let mut found: Vec<_> = regions.iter().map(|r| (&*r.name, r.calls, r.exclusive_s, r.inclusive_s)).collect();
    let mut stated: Vec<_> = flat.iter().map(|row| (row.0, row.1.into(), row.2.into(), row.3.into())).collect();
    found.sort_by_key(|row| row.0);
    stated.sort_by_key(|row| row.0);
    assert_eq!(found, stated);
}

#[test]
fn regions_have_their_own_rows_totals_however_far_the_paths_go() {
    let whole = [
        ("top => main => a", 2, 3, 7),
        ("top => main => b", 1, 4, 10),
        ("top => main => a => MPI_Recv()", 2, 4, 4),
        ("top => main => b => MPI_Recv()", 3, 6, 6),
        ("top => main", 1, 2, 19),
    ];
    let cut = [
        ("main => a", 2, 3, 7),
        ("main => b", 1, 4, 10),
        ("a => MPI_Recv()", 2, 4, 4),
        ("b => MPI_Recv()", 3, 6, 6),
        ("top => main", 1, 2, 19),
    ];
    for (paths, roots, intervals) in [(&whole[..], 1, 6), (&cut, 1, 6), (&[], 5, 5)] {
        let run = read_bytes(file("TIME", &[&FLAT, paths].concat())).unwrap();
        assert_totals(&run, &FLAT);
        let tree = &run.catalog().intervals;
        assert_eq!((tree.iter().filter(|interval| interval.parent.is_none()).count(), tree.len()), (roots, intervals));
        assert_eq!((summary(&run).duration_s, summary(&run).bands_s[&Band::Wait]), (20.0, Some(10.0)));
        assert_eq!(repairs(&run), []);
    }
}

#[test]
fn cut_paths_may_be_ambiguous_or_lead_in_a_circle() {
    let flat = [("top", 1, 1, 9), ("f", 3, 3, 8), ("g", 2, 5, 6), ("x", 1, 0, 1), ("y", 1, 0, 1)];
    let paths =
        [("top => f", 1, 1, 8), ("f => g", 2, 5, 6), ("g => f", 2, 2, 2), ("x => y", 1, 0, 1), ("y => x", 1, 0, 1)];
    assert_totals(&read_bytes(file("TIME", &[flat, paths].concat())).unwrap(), &flat);
}

#[test]
fn samples_do_not_lengthen_the_run() {
    let flat = [("top", 1, 4, 4), ("[CONTEXT] top", 3, 0, 3), ("[SAMPLE] f", 3, 3, 3)];
    let paths = [("top => [CONTEXT] top", 3, 0, 3), ("top => [CONTEXT] top => [SAMPLE] f", 3, 3, 3)];
    let run = read_bytes(file("TIME", &[&flat[..], &paths].concat())).unwrap();
    assert_totals(&run, &flat);
    assert_eq!(run.catalog().duration, 4_000_000_000);
}

#[test]
fn a_throttled_region_keeps_its_place_and_its_source() {
    let flat = [("top", 1, 1, 3), ("f \"x\" [{f.c} {5,1}-{9,2}] [THROTTLED]", 7, 2, 2)];
    let run = read_bytes(file("TIME", &[flat[0], flat[1], ("top => f \"x\" [{f.c} {5,1}-{9,2}]", 7, 2, 2)])).unwrap();
    assert_totals(&run, &flat);
    assert_eq!(run.catalog().intervals[1].parent, Some(0));
    assert_eq!(run.catalog().sources[&1], Source { file: "f.c".to_owned(), line: Some(5), last_line: Some(9) });
}

#[test]
fn other_metrics_and_message_sizes_are_measures() {
    let events = "3 userevents\n# eventname\n\"Message size for reduce\" 3 8 8 8 192\n\"Message size for reduce : f\" 3 8 8 8 192\n\"Heap Memory Used (KB)\" 2 1 1 1 2\n";
    let mut files = Vec::new();
    for thread in ["0.0.0", "0.0.1", "1.0.0"] {
        files.push((format!("MULTI__PAPI_L1_DCM/profile.{thread}"), file("PAPI_L1_DCM", &[("top", 1, 7, 7)]) + events));
        files.push((format!("MULTI__TIME/profile.{thread}"), file("TIME", &[("top", 1, 2, 2)]) + events));
    }
    let run = read_files(&files).unwrap();
    assert_eq!((run.processors().len(), run.ranks(), run.host_name(1)), (3, 2, Some("n1")));
    assert_totals(&run, &[("top", 3, 6, 6)]);
    let measures =
        run.measures(2).unwrap().map(|entry| (&*run.catalog().measures[entry.measure as usize].name, entry.value));
    assert_eq!(measures.skip(1).collect::<Vec<_>>(), [("Message size for reduce", 24.0), ("PAPI_L1_DCM", 7e6)]);
    assert!(read_files(&files[..1]).err().unwrap().to_string().contains("PAPI_L1_DCM and no time"));
}

#[test]
fn windows_line_ends_a_title_and_decimal_commas_change_nothing() {
    let text = format!("my run\n\n{}", file("TIME", &FLAT)).replace('\n', "\r\n").replace(".0E", ",0E");
    let run = read_bytes(text).unwrap();
    assert_totals(&run, &FLAT);
    assert_eq!(repairs(&run), []);
}

#[test]
fn cut_missing_and_empty_files_are_reported() {
    let text = file("TIME", &FLAT);
    let cut = &text[..text.find("\"b").unwrap()];
    let files =
        [("profile.0.0.0", &*text), ("profile.0.0.0.bak", &text), ("profile.2.0.0", cut), ("profile.3.0.0", "")];
    let run = read_files(&files).unwrap();
    let expected = [
        (RepairKind::UnreadableFile, 1, "profile.3.0.0"),
        (RepairKind::CutShort, 1, "profile.2.0.0, line 5"),
        (RepairKind::MissingFile, 1, "profile.1.0.0"),
    ];
    assert_eq!((run.ranks(), &*repairs(&run)), (2, &expected[..]));
    let error = read_files(&[("a/profile.0.0.0", &text), ("b/profile.0.0.0", &text)]).err().unwrap();
    assert!(error.to_string().contains("2 runs (a/, b/)"), "{error}");
}
