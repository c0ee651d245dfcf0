//! What is made of a table that could be read in more than one way.

use super::tests::{MS, error, lanes};
use crate::import::testing::{read_bytes, read_files, repairs, spans_in};
use crate::run::RepairKind;

#[test]
fn further_columns_are_not_taken_for_rank_thread_or_name() {
    for (text, expected) in [
        ("rank,name,start,end,thread_time\n0,a,0,1,1\n0,a,1,2,2\n", &["rank 0"][..]),
        ("name,start,end,gpu_ms,cpu\na,0,1,3,99.5\na,1,2,4,87.1\n", &["rank 0"]),
        ("thread,name,start,end,cpu\n0,a,0,1,99\n1,a,1,2,55\n", &["rank 0 thread 0", "rank 0 thread 1"]),
        ("task_id,worker,function,start,end\n1,7,a,0,1\n2,7,a,1,2\n", &["rank 7"]),
        ("task,name,start,end\n0,a,0,1\n1,a,0,1\n", &["rank 0", "rank 1"]),
        ("Kind,Kernel_Id,Kernel_Name,Start_Timestamp,End_Timestamp\nDISPATCH,16,a,0,1\n", &["rank 0"]),
        ("rank,step,host_name,timer_label,start,end\n0,1,h,a,0,1\n", &["rank 0"]),
        ("local_rank,global_rank,name,start,end\n0,0,a,0,1\n0,2,a,0,1\n", &["rank 0", "rank 2"]),
        ("dest_rank,gpu,mpi_process_rank,name,start,end\n5,0,0,a,0,1\n5,0,2,a,0,1\n", &["rank 0", "rank 2"]),
        ("host,gpu,name,start,end\nn10,0,a,0,1\nn2,0,a,0,1\n,0,a,1,2\n", &["n2 rank 0", "n10 rank 0"]),
        ("rank,name,start,end\n12,a,0,1\n１２,a,1,2\n", &["rank 12"]),
    ] {
        let run = read_bytes(text).unwrap();
        assert_eq!(lanes(&run).iter().map(|lane| lane.0).collect::<Vec<_>>(), expected, "{text}");
        assert_eq!(run.catalog().regions, ["a"], "{text}");
    }
}

#[test]
fn files_that_repeat_ranks_and_times_are_several_runs() {
    let table = |start: u32| format!("rank,name,start,end\n0,a,{start},{}\n", start + 10);
    let error = read_files(&[("a.csv", table(0)), ("b.csv", table(1))]).err().unwrap().to_string();
    assert!(error.starts_with("it holds 2 runs (a.csv, b.csv)"), "{error}");
    assert_eq!(read_files(&[("a.csv", table(9)), ("b.csv", table(0))]).unwrap().catalog().duration, 19_000 * MS);
}

#[test]
fn a_gap_among_the_files_is_reported() {
    let run = read_files(&["r00.csv", "r01.csv", "r03.csv"].map(|name| (name, "name,start,end\na,0,1\n"))).unwrap();
    assert_eq!(repairs(&run), [(RepairKind::MissingFile, 1, "r02.csv")]);
}

#[test]
fn a_row_with_a_rank_is_no_total() {
    let run = read_bytes("rank,name,start,end\n0,a,0,1\n0,b,1,2\n0,sum,1,3\n0,mean,,3\n,total,2,6\n").unwrap();
    assert!(spans_in(1000 * MS, &run, 0).contains(&("sum", 1, 3)));
    assert_eq!(repairs(&run), [(RepairKind::BadNumber, 1, "line 5")]);
}

#[test]
fn the_unit_comes_from_a_column_a_title_or_the_size_of_a_date() {
    for text in [
        "name,start,end,unit\na,0,500,ms\nb,1,1.5,s\n",
        "name,start,end,unit\na,0,1.5,bytes\n",
        "name,start,duration,unit\na,1700000000,500,ms\nb,1700000001,500,ms\n",
        "Times in ms\nname,start,end\na,0,1500\n",
        "# unit: us\n# done in 2 s\nname,start,end\na,0,1500000\n",
        "Times in ms\nname,start_s,end_s\na,0,1.5\n",
        "name,start,end\na,1700000000000,1700000001500\n",
        "name,start,duration\na,1700000000000000,1500000\n",
        "name,start,end\na,1700000000000000000,1700000001500000000\n",
    ] {
        assert_eq!(read_bytes(text).unwrap().catalog().duration, 1500 * MS, "{text}");
    }
    for (text, words) in [
        ("name,start,end\na,8819330200067564,8819330200116308\n", "--time-unit"),
        ("name,start (min),end (min)\na,0,15\n", "line 1: the unit \"min\" is not read"),
        ("name,start,end,unit\na,0,15,cycles\n", "line 2: the unit \"cycles\" is not read"),
        ("Times in hours\nname,start,end\na,0,15\n", "the unit \"hours\" is not read"),
    ] {
        assert!(error(text).contains(words), "{}", error(text));
    }
}
