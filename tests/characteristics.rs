//! DVM's characteristics, POP's efficiencies and P3T's parameters, by hand and against DVM's own reports.

use serde_json::{Value, json};
use tracescape::analysis::{Actors, Characteristics, Parameters, Scope};
use tracescape::prepare::{self, Options};
use tracescape::run::builder::Counting;
use tracescape::run::{Progress, Run, TimeRange};

use crate::prediction::run_of;
use crate::support::{every_sample, shared};

const S: i64 = 1_000_000_000;

fn in_seconds<const N: usize>(spans: [(i64, i64, &str); N]) -> [(i64, i64, &str); N] {
    spans.map(|(start, end, name)| (start * S, end * S, name))
}

/// Rank 1 waits 2 s for a message that takes 1 s, and later finds one that was sent 2 s before.
fn two_ranks() -> Run {
    let first = in_seconds([(0, 4, "solve"), (4, 6, "write"), (6, 10, "MPI_Allreduce")]);
    let second = in_seconds([(0, 2, "solve"), (2, 5, "MPI_Recv"), (5, 7, "solve"), (7, 9, "MPI_Allreduce")]);
    run_of(&[&first, &second], |builder, lanes| {
        builder.message((lanes[0], 4 * S), (lanes[1], 5 * S), Some(2000), 0);
        builder.message((lanes[0], 5 * S), (lanes[1], 7 * S), Some(48), 0);
        let misses = builder.add_series(lanes[0], "PAPI_L2_DCM", Counting::RunningTotal);
        for (second, total) in [(0, 0.0), (4, 400.0), (10, 460.0)] {
            builder.count(misses, second * S, total, false);
        }
    })
}

fn figures(run: &Run, scope: &Scope) -> Value {
    json!(Characteristics::of(run, &Actors::of(run), scope).unwrap())
}

#[test]
fn a_whole_run_by_hand() {
    let operation = |name, calls, time, [synchronisation, variation, overlap]: [Option<f64>; 3]| {
        json!({"name": name, "calls": calls, "communication_s": time,
            "synchronisation_s": synchronisation, "variation_s": variation, "overlap_s": overlap})
    };
    // On an ideal network both reach the reduction at 6 s, and the run ends.
    let expected = json!({
        "region": null, "processors": 2, "execution_s": 10.0, "total_s": 20.0, "productive_s": 10.0, "lost_s": 10.0,
        "insufficient_parallelism_s": 0.0, "communication_s": 9.0, "idle_s": 1.0, "imbalance_s": 0.0,
        "synchronisation_s": 1.0, "variation_s": 1.0, "overlap_s": 2.0, "efficiency": 0.5,
        "pop": {"parallel": 0.4, "load_balance": 1.0, "communication": 0.4, "serialisation": 4.0 / 6.0, "transfer": 0.6},
        "operations": [
            operation("MPI_Allreduce", 1, 6.0, [Some(1.0), Some(1.0), None]),
            operation("MPI_Recv", 1, 3.0, [None; 3]),
            operation("point-to-point messages", 0, 0.0, [None, None, Some(2.0)]),
        ],
    });
    let run = two_ranks();
    assert_eq!(figures(&run, &Scope::whole(&run)), expected);
}

#[test]
fn a_range_some_ranks_and_a_region_by_hand() {
    let run = two_ranks();
    let some = |scope: Scope| {
        let all = figures(&run, &scope);
        ["execution_s", "productive_s", "communication_s", "idle_s", "imbalance_s"].map(|key| all[key].clone())
    };
    let (whole, early) = (Scope::whole(&run), Scope { range: TimeRange::new(S, 5 * S), ..Scope::whole(&run) });
    assert_eq!(some(early.clone()), [4.0, 5.0, 3.0, 0.0, 2.0]);
    assert_eq!(some(Scope { processors: Some(vec![1]), ..whole.clone() }), [10.0, 4.0, 5.0, 1.0, 0.0]);
    assert_eq!(some(Scope { region: Some("allreduce".into()), ..whole }), [4.0, 0.0, 6.0, 2.0, 0.0]);
    assert_eq!(some(Scope { region: Some("solve".into()), ..early.clone() }), [3.0, 4.0, 0.0, 2.0, 2.0]);
    assert_eq!(figures(&run, &early)["operations"][0]["communication_s"], 3.0);
    let nobody = Scope { processors: Some(vec![1]), region: Some("write".into()), ..early };
    assert!(Characteristics::of(&run, &Actors::of(&run), &nobody).is_err());
}

#[test]
fn p3t_by_hand() {
    let run = two_ranks();
    let all = Parameters::of(&run, &Actors::of(&run), &Scope::whole(&run)).unwrap();
    let rows: Vec<_> = all
        .iter()
        .map(|row| (row.region.as_deref(), row.transfers, row.bytes, row.transfer_s, row.cache_misses.values().sum()))
        .collect();
    let expected = [
        (None, 4, Some(2048), 6.0, 460.0),
        (Some("solve"), 0, Some(0), 0.0, 400.0),
        (Some("MPI_Allreduce"), 2, Some(0), 5.0, 40.0),
        (Some("MPI_Recv"), 0, Some(0), 1.0, 0.0),
        (Some("write"), 2, Some(2048), 0.0, 20.0),
    ];
    assert_eq!(rows, expected);
    // The ranks work for 3 s and 1 s.
    let early = Scope { range: TimeRange::new(S, 5 * S), ..Scope::whole(&run) };
    assert_eq!(Parameters::of(&run, &Actors::of(&run), &early).unwrap()[0].work_distribution, Some(0.5));
}

#[test]
fn contention_is_transfer_beyond_the_quickest() {
    let receiver = in_seconds([(0, 2, "MPI_Recv"), (2, 8, "MPI_Recv")]);
    let run = run_of(&[&in_seconds([(0, 4, "solve")]), &receiver], |builder, lanes| {
        builder.message((lanes[0], S), (lanes[1], 2 * S), Some(4096), 0);
        builder.message((lanes[0], 4 * S), (lanes[1], 8 * S), Some(4096), 0);
    });
    assert_eq!(Parameters::of(&run, &Actors::of(&run), &Scope::whole(&run)).unwrap()[0].contention_s, Some(3.0));
}

fn open(path: &str) -> Run {
    prepare::open(path.as_ref(), &Options::default(), &Progress::default()).unwrap()
}

#[test]
#[ignore = "needs TRACESCAPE_SHARED"]
fn every_interval_has_the_figures_of_dvms_own_report() {
    let sums = [
        ("synchronisation_s", "synch"),
        ("variation_s", "time_var"),
        ("overlap_s", "overlap"),
        ("communication_s", "comm"),
    ];
    let others = [
        ("execution_s", "exec_time"),
        ("total_s", "sys_time"),
        ("lost_s", "lost_time"),
        ("insufficient_parallelism_s", "insuf"),
        ("idle_s", "idle"),
        ("imbalance_s", "load_imb"),
    ];
    for name in ["add_2x2", "jacobi_2x2x2", "jacobi_4x2"] {
        let path = |ending: &str| shared(&format!("traces/dvm/{name}.{ending}"));
        let report: Value = serde_json::from_slice(&std::fs::read(path("json")).unwrap()).unwrap();
        for (ending, tolerance) in [("sts.gz+", 1e-6), ("json", 1e-6), ("txt", 4e-3)] {
            let run = open(&path(ending));
            let catalog = run.catalog();
            for (stated, interval) in report["inter"].as_array().unwrap().iter().zip(&catalog.intervals) {
                let region = interval.parent.map(|_| catalog.regions[interval.region as usize].clone());
                let found = figures(&run, &Scope { region, ..Scope::whole(&run) });
                let compare = |found: &Value, stated: &Value, keys: &[(&str, &str)]| {
                    for (ours, theirs) in keys {
                        let gap = found[ours].as_f64().unwrap() - stated[theirs].as_f64().unwrap();
                        assert!(gap.abs() < tolerance, "{name}.{ending}: {ours} in {found} against {stated}");
                    }
                };
                compare(&found, &stated["times"], &[&sums[..], &others].concat());
                let operations = ["I/O", "reduction", "shadow", "remote access"];
                for (name, stated) in operations.into_iter().zip(stated["col_op"].as_array().unwrap()) {
                    let own = found["operations"].as_array().unwrap().iter().find(|each| each["name"] == name);
                    assert_eq!(own.map_or(&json!(0), |own| &own["calls"]), &stated["ncall"], "{name} in {found}");
                    if let Some(own) = own {
                        compare(own, stated, &sums);
                    }
                }
            }
        }
    }
}

#[test]
#[ignore = "needs TRACESCAPE_SHARED"]
fn the_parts_make_up_the_whole_on_every_sample() {
    for path in every_sample() {
        let run = open(&path);
        let (actors, scope) = (Actors::of(&run), Scope::whole(&run));
        let all = Characteristics::of(&run, &actors, &scope).unwrap();
        let parts = all.productive_s + all.insufficient_parallelism_s + all.communication_s + all.idle_s;
        assert!((parts - all.total_s).abs() <= 1e-9 * all.total_s, "{path}");
        assert!(all.pop.serialisation.into_iter().chain(all.pop.transfer).all(|each| each <= 1.0), "{path}");
        let rows = Parameters::of(&run, &actors, &scope).unwrap();
        assert!(rows.iter().all(|row| row.time_s <= rows[0].time_s * 1.000_001), "{path}");
    }
}
