//! Blocks are a few lines long under test, so these also cross block boundaries.

use super::clock;
use crate::import::testing::{read_bytes, read_files, repairs, spans_in};
use crate::run::time::TimeUnit;
use crate::run::{Band, BandRules, Progress, RepairKind, Run};

pub(super) const MS: i64 = 1_000_000;

pub(super) fn error(text: &str) -> String {
    read_bytes(text).err().unwrap_or_else(|| panic!("this was read: {text}")).to_string()
}

pub(super) fn lanes(run: &Run) -> Vec<(&str, u32)> {
    run.processor_ids().map(|id| (run.processor_name(id), run.processors()[id as usize].rank)).collect()
}

#[test]
fn every_way_to_save_a_table_gives_the_same_run() {
    for text in [
        "rank,name,start,end\n0,solve,0.0,1.5\n1,io,0.25,2\n",
        "\u{feff}End [s]\tREGION\tBegin Time\tnote\tPE\r\n1.5\tsolve\t0\ta,b\t0\r\n2\tio\t.25\t\t1",
        "sep=;\nTimers; run \"3\n# rank;name;start;end\n;;;;\n;Rank;Label;t0;t1\n;0;solve;0;1,5\n\n;;;;\n;1;io;0,25;2\n",
        "pid,function,start_us,Duration (ms)\n0.0,solve,0,\"1,500.0\"\n1.0,io,250 000,1.75e3\n",
        "process;phase;start (µs);stop\n0;solve;0;1.500.000\n1;io;250.000;2.000.000\n",
        "# rank, name, StartNs, EndNs\n 0 , \"solve\" , 0 , 1500000000\n# restart\n1, io, 250000000, 2000000000,\n",
        "rank,name,start,end\n,,ms,ms\n0,solve,0,1500\n\u{feff}rank,name,start,end\n,,ms,ms\n1,io,250,2 s\n",
        "rank,name,start,elapsed\n--,--,--,--\n0,solve,0,1.5\n1,io,0.25,1.75\nTotal,,0.25,3.25\n,total,,3.25\n",
        "\"rank\"\t\"name\"\t\"start\"\t\"end\"\n\"1\"\t0\t\"solve\"\t0\t1.5\n\"2\"\t1\t\"io\"\t0.25\t2\n",
        "\"rank\" \"name\" \"start\" \"end\"\n\"1\" 0 \"solve\" 0 1.5\n\"2\" 1 \"io\" 0.25 2\n",
        "# rank  name  start (ms)  end (ms)\r\n   0  solve      0  1500\r\n\r\n   1  io\t250  2000\r\n",
        "rank,name,start,end\n0,solve,0.0D+00,0.15D+01\n1,io,2.5d-1,0.2D+01\n",
        "rank,name,start,end\n0,solve,9:59:59.0,10:00:00.5\n1,io,09:59:59.25,10:00:01\n",
        "rank,name,start,end\n0,solve,2024-02-29T23:59:59Z,2024-03-01 00:00:00.5\n\
         1,io,2024-03-01T00:59:59.25+01:00,2024/03/01 00:00:01\n",
    ] {
        let run = read_bytes(text).unwrap_or_else(|error| panic!("{error}: {text}"));
        assert_eq!(
            [spans_in(MS, &run, 0), spans_in(MS, &run, 1)],
            [[("solve", 0, 1500)], [("io", 250, 2000)]],
            "{text}"
        );
        assert_eq!((lanes(&run), repairs(&run)), (vec![("rank 0", 0), ("rank 1", 1)], vec![]), "{text}");
    }
}

#[test]
fn quotes_hold_separators_and_line_ends_and_a_stray_one_costs_nothing() {
    let rows = "\"f<a, \"\"b\"\">\r\n,\ng\",1,2\n".repeat(40);
    let run = read_bytes(format!("name,start,end\n\"open,0,1\n{rows}late,x,3\n")).unwrap();
    let spans = spans_in(1000 * MS, &run, 0);
    assert_eq!((spans.len(), spans[0], spans[40]), (41, ("\"open", 0, 1), ("f<a, \"b\">\n,\ng", 1, 2)));
    assert_eq!(repairs(&run), [(RepairKind::BadNumber, 1, "line 123")]);
}

#[test]
fn three_digits_after_a_mark_are_read_only_if_the_file_tells_what_they_are() {
    let length = |rows: &str| read_bytes(format!("name;start;end\n{rows}")).unwrap().catalog().duration / MS;
    assert_eq!(length("a;0,5;1,234\n"), 734);
    assert_eq!(length("a;0,5;1.234\n"), 1_233_500);
    assert_eq!(length("a;0.000;1.234\n"), 1234);
    assert_eq!(length("a;1,234;2,345\n"), 1111);
    for (rows, value) in [("a;1.234;2.345\n", "1.234"), ("a;0;1,234\n", "1,234"), ("a;0,5;1.234\nb;0.5;3\n", "1.234")] {
        let error = error(&format!("name;start;end\n{rows}"));
        assert!(error.starts_with(&format!("line 2: \"{value}\" may have decimals or thousands")), "{error}");
    }
}

#[test]
fn what_cannot_be_read_rightly_gets_its_line_and_cause() {
    for (text, words) in [
        ("name,start,end\na,01/02/2024 10:00:00,01/02/2024 10:00:01\n", "line 2: \"01/02/2024 10:00:00\" is no time"),
        ("name,start,end\na,0,5,1,5\nb,2,3\nc,3,4,5\n", "line 2: \"a,0,5,1,5\" has 5 cells, and the header 3"),
        (
            "name,start,end\na,23:59:58,23:59:59\nb,00:00:01,00:00:02\n",
            "line 3: the times of day seem to pass midnight",
        ),
        ("name,start,end\na,0,1\nname,end,start\nb,3,2\n", "line 3: this header differs"),
        ("name,start,duration_ms\na,0,1\n", "line 1: the duration is in ms, but the start has no unit"),
        ("name,start,end\na,45352.4166666667,45352.4167824074\n", "looks like a spreadsheet's count of days"),
        ("name,onset,end\na,0,1\n", "no column for start. Timers need"),
        ("a\0\0\nname,start,end\na,0,1\n", "binary data"),
        ("Each task runs from start to end\nin step 1 2 3\n", "text of no known trace format"),
        ("Title\nrank,name,seconds\n0,a,1\n", "line 2: this table has no column for start, end or duration"),
        ("0,a,0,1\n0,b,1,2\n", "the columns found are: 0, a, 0, 1"),
        ("Dear all,\nname, start, end\nare what we need, I think.\n", "text of no known trace format"),
    ] {
        assert!(error(text).contains(words), "{}", error(text));
    }
}

#[test]
fn damaged_rows_are_repairs() {
    let run = read_bytes("rank,name,start,end\n0,a,0,\n0,b,NaN,1\nn/a,c,0,1\n0,d\n0,e,1,2.25\n0,f,3,4.7").unwrap();
    assert_eq!(spans_in(MS, &run, 0), [("a", 0, 4700), ("e", 1000, 2250), ("f", 3000, 4700)]);
    let expected = [
        (RepairKind::NeverEnded, 1, "line 2"),
        (RepairKind::BadNumber, 1, "line 3"),
        (RepairKind::MissingFields, 2, "line 4"),
        (RepairKind::UnfinishedLine, 1, "line 7"),
    ];
    assert_eq!(repairs(&run), expected);
}

#[test]
fn a_timer_called_total_is_kept_but_a_sum_is_not() {
    let run = read_bytes("name,start,end\na,1,2\nb,2,4\ntotal,0,5\nTotal,3,11\n").unwrap();
    assert_eq!(spans_in(1000 * MS, &run, 0), [("total", 0, 5), ("a", 1, 2), ("b", 2, 4)]);
    assert_eq!(repairs(&run), [(RepairKind::RowOfSums, 1, "line 5")]);
}

#[test]
fn ranks_threads_hosts_and_bands() {
    let run = read_bytes(
        "rank,tid,host,name,band,start,end\nworker-10,0,b,x,IO,0,1\nworker-3,7,a,x,wait,0,1\nworker-3,2,a,x,odd,0,1\n",
    )
    .unwrap();
    assert_eq!(lanes(&run), [("worker-3 thread 2", 3), ("worker-3 thread 7", 3), ("worker-10 thread 0", 10)]);
    assert_eq!((run.host_name(2), spans_in(MS, &run, 1)), (Some("b"), vec![("x (wait)", 0, 1000)]));
    assert_eq!([run.processors()[1].totals[Band::Wait], run.processors()[2].totals[Band::Io]], [1000 * MS; 2]);
    assert_eq!(repairs(&run), [(RepairKind::UnknownBand, 1, "line 4")]);
    let run = read_bytes("pid,host,name,start,end\n7,b,x,0,1\n7,a,x,0,1\n").unwrap();
    assert_eq!((run.ranks(), run.host_name(0)), (2, Some("a")));
}

#[test]
fn files_of_a_folder_take_their_rank_from_the_number_in_which_their_names_differ() {
    let table = "name,start,end\na,0,1\n";
    let files = [("run2_r10_of16.csv", table), ("run2_r11_of16.csv", table), ("sizes.csv", "n,size\n1,2\n")];
    assert_eq!(lanes(&read_files(&files).unwrap()), [("rank 10", 10), ("rank 11", 11)]);
    let files = [("0.csv", "rank,name,start,end\n5,a,0,1\n"), ("1.csv", "start;end;name;rank\n0;1;a;4\n")];
    assert_eq!(lanes(&read_files(&files).unwrap()), [("rank 4", 4), ("rank 5", 5)]);
}

#[test]
fn the_users_unit_holds_where_the_header_states_none() {
    let duration = |text: &str| {
        let (file, progress) = (tempfile::NamedTempFile::new().unwrap(), Progress::default());
        std::fs::write(&file, text).unwrap();
        let builder = crate::import::read(
            file.path(),
            BandRules::default(),
            Some(TimeUnit::Ms),
            crate::import::MemoryOptions::default(),
            &progress,
        )
        .ok()?;
        Some(builder.into_run(None, &progress).unwrap().catalog().duration)
    };
    assert_eq!(duration("name,start,end\na,1,3\n"), Some(2 * MS));
    assert_eq!(duration("name,start,dur_us\na,0,1\nb,1,3\n"), Some(MS + 3000));
    assert_eq!(duration("name,start_s,end_s\na,1,3\n"), None);
}

#[test]
fn dates_count_from_1970() {
    assert_eq!(clock::parse("2001-09-09T01:46:40Z"), Some(1_000_000_000_000 * MS));
    assert_eq!(clock::parse("1969-12-31 19:00:00,5-0500"), Some(500 * MS));
    for text in ["2023-02-29 00:00:00", "2023-00-01 00:00:00", "9999-01-01 00:00:00", "14:05", "1:00:00 PM", "1:60:00"]
    {
        assert_eq!(clock::parse(text), None, "{text}");
    }
}
