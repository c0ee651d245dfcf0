//! `tracescape compare`

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::working;
use crate::support::{SAMPLE, Sandbox, entries, shared};

fn column(list: &Value, key: &str) -> Value {
    list.as_array().unwrap().iter().map(|entry| entry[key].clone()).collect()
}

fn first_ranks(report: &Value, count: usize) -> BTreeSet<u64> {
    report["ranks"].as_array().unwrap()[..count].iter().map(|rank| rank["rank"].as_u64().unwrap()).collect()
}

#[track_caller]
fn assert_row(runs: &Value, pointer: &str, expected: &[f64], tolerance: f64) {
    let found: Vec<_> =
        runs.as_array().unwrap().iter().map(|run| run.pointer(pointer).unwrap().as_f64().unwrap()).collect();
    let is_close = found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() <= tolerance);
    assert!(is_close && found.len() == expected.len(), "{pointer}: {found:?} against {expected:?}");
}

#[test]
fn two_runs_by_hand() {
    let sandbox = Sandbox::new();
    sandbox.write("a", working("solve", &[4, 4, 4], "PMPI_Wait", 5) + "0,old,4,4\n");
    sandbox.write("b", working("solve", &[4, 3, 9], "MPI_Wait", 10));
    let report = sandbox.json(&["compare", "a", "b"]);
    assert_eq!(report["verdict"], "B takes 2× as long as A (10 s against 5 s): rank 2 computes 2.2× as long.");
    assert_eq!((&report["duration_s"], &report["scaling"]), (&json!([5.0, 10.0]), &Value::Null));
    assert_eq!(column(&report["regions"], "name"), json!(["PMPI_Wait", "solve", "old"]));
    assert_eq!(column(&report["regions"], "delta_s"), json!([11.0, 4.0, 0.0]));
    assert_eq!(column(&report["regions"], "only_in"), json!([null, null, "A"]));
    assert_eq!(column(&report["ranks"], "rank"), json!([2, 1, 0]));
    assert_eq!(column(&report["ranks"], "compute_delta_s"), json!([5.0, -1.0, 0.0]));
    assert_eq!(column(&report["ranks"], "communication_delta_s"), json!([0.0, 6.0, 5.0]));
    assert_eq!(column(&report["bands"], "delta_s"), json!([11.0, 4.0]));
    insta::assert_snapshot!(sandbox.output(&["compare", "a", "b"]));

    let back = sandbox.output(&["compare", "b", "a"]);
    assert!(back.starts_with("B is 2× as fast as A (5 s against 10 s): rank 2 computes 55.6% less.\n"), "{back}");
}

#[test]
fn a_run_does_not_differ_from_itself_in_another_format() {
    let sandbox = Sandbox::new();
    sandbox.output(&["export", SAMPLE, "-o", "run.json"]);
    let report = sandbox.json(&["compare", SAMPLE, "run.json"]);
    assert_eq!(report["verdict"], "B takes as long as A (835 ms against 835 ms), and spends its time in the same way.");
    assert_eq!(column(&report["ranks"], "compute_delta_s"), json!(vec![0.0; 64]));
}

#[test]
fn the_slow_ranks_come_first_even_if_they_are_most() {
    let sandbox = Sandbox::new();
    sandbox.output(&["simulate", "stencil", "--seed", "2", "-o", "a.tscape"]);
    sandbox.output(&["simulate", "stencil", "--slow", "block:z=1-3", "-o", "b.tscape"]);
    let report = sandbox.json(&["compare", "a.tscape", "b.tscape"]);
    assert_eq!(first_ranks(&report, 48), (0..64).filter(|rank| rank % 4 > 0).collect());
    assert_eq!(report["changed"]["more"]["name"], "block z=1-3 (48 of 64 ranks)");

    sandbox.output(&["simulate", "stencil", "--seed", "3", "-o", "noise.tscape"]);
    assert_eq!(sandbox.json(&["compare", "a.tscape", "noise.tscape"])["changed"], json!({"more": null, "less": null}));
}

#[test]
fn a_series_by_hand() {
    let sandbox = Sandbox::new();
    sandbox.write("1", working("solve", &[36], "MPI_Wait", 40)).write("2", working("solve", &[16, 20], "MPI_Wait", 25));
    sandbox.write("4", working("solve", &[8, 8, 8, 16], "MPI_Wait", 20));
    let strong = &sandbox.json(&["compare", "2", "4", "1"])["scaling"];
    assert_eq!((column(&strong["runs"], "run"), &strong["limit"]), (json!(["C", "A", "B"]), &json!("load_balance")));
    assert_row(&strong["runs"], "/speed_up", &[1.0, 1.6, 2.0], 1e-12);
    assert_row(&strong["runs"], "/efficiency/load_balance", &[1.0, 0.9, 0.625], 1e-12);
    assert_row(&strong["runs"], "/efficiency/communication", &[0.9, 0.8, 0.8], 1e-12);
    assert_row(&strong["runs"], "/efficiency/computation", &[1.0, 1.0, 0.9], 1e-12);
    assert_row(&strong["runs"], "/efficiency/global", &[0.9, 0.72, 0.45], 1e-12);
    assert_eq!(strong["runs"][0]["efficiency"]["ipc"], Value::Null);
    insta::assert_snapshot!(sandbox.output(&["compare", "1", "2", "4"]));

    let pair = sandbox.json(&["compare", "1", "4", "--weak"]);
    assert_eq!((&pair["ranks"], &pair["processors"]), (&json!([]), &json!([1, 4])));
    assert_row(&pair["scaling"]["runs"], "/speed_up", &[1.0, 8.0], 1e-12);
    assert_row(&pair["scaling"]["runs"], "/efficiency/computation", &[1.0, 3.6], 1e-12);
}

#[test]
fn profiles_with_counters_split_the_computation() {
    let sandbox = Sandbox::new();
    // Each rank's microseconds, instructions and cycles in `solve`. What MPI counts is no useful work.
    for (ranks, amounts) in [(1, [4_000_000, 8000, 4000]), (2, [4_000_000, 5000, 3125])] {
        for (metric, amount) in ["TIME", "PAPI_TOT_INS", "PAPI_TOT_CYC"].into_iter().zip(amounts) {
            let profile = format!(
                "2 templated_functions_MULTI_{metric}\n# Name Calls Subrs Excl Incl ProfileCalls #\n\
                 \"solve\" 1 0 {amount} {amount} 0 GROUP=\"TAU_USER\"\n\
                 \"MPI_Barrier()\" 1 0 700 700 0 GROUP=\"MPI\"\n0 aggregates\n"
            );
            for rank in 0..ranks {
                sandbox.write(&format!("{ranks}/MULTI__{metric}/profile.{rank}.0.0"), &profile);
            }
        }
    }
    let runs = &sandbox.json(&["compare", "1", "2"])["scaling"]["runs"];
    for (factor, expected) in [("computation", 0.5), ("instructions", 0.8), ("ipc", 0.8), ("frequency", 0.781_25)] {
        assert_row(runs, &format!("/efficiency/{factor}"), &[1.0, expected], 1e-9);
    }
}

#[test]
fn what_cannot_be_compared_is_named() {
    let sandbox = Sandbox::new();
    sandbox.run(&["compare", SAMPLE]).assert_fails(2, &["TRACE"]);
    sandbox.run(&["compare", SAMPLE, "missing"]).assert_fails(1, &["missing"]);
    sandbox.run(&[&["compare"][..], &[SAMPLE; 17]].concat()).assert_fails(2, &[]);
}

#[test]
#[ignore = "needs TRACESCAPE_SHARED"]
fn exactly_the_slow_plane_comes_first_in_every_format() {
    let made = |name: &str| shared(&format!("traces/made/stencil-4x4x4-{name}"));
    for slow in ["slow-plane.paje.gz", "slow-plane.json.gz", "slow-plane-otf2.tar.gz"] {
        let report = Sandbox::new().json(&["compare", &made("balanced.paje.gz"), &made(slow)]);
        assert_eq!(first_ranks(&report, 16), (2..64).step_by(4).collect(), "{slow}");
        assert_eq!(report["changed"]["more"]["shape"], "plane", "{slow}");
    }
}

/// The figures are those of `examples/mpi/epoch_example_traces/modelfactors.csv` in `numericalalgorithmsgroup/pypop`.
#[test]
#[ignore = "needs TRACESCAPE_SHARED"]
fn the_epoch_series_agrees_with_pypop() {
    let traces = [1, 2, 8, 16].map(|ranks| shared(&format!("traces/public/paraver/epoch-{ranks}")));
    let report = Sandbox::new().json(&[&["compare"][..], &traces.each_ref().map(String::as_str)].concat());
    let runs = &report["scaling"]["runs"];
    assert_row(runs, "/speed_up", &[1.0, 1.899_545, 6.232_603, 9.360_158], 1e-6);
    for (factor, published, tolerance) in [
        ("global", [0.999_255_83, 0.949_065_48, 0.778_495_66, 0.584_574_56], 1e-8),
        ("parallel", [0.999_255_83, 0.993_782_52, 0.957_077_36, 0.951_511_84], 1e-8),
        ("load_balance", [1.0, 0.997_609_3, 0.982_806_83, 0.992_482_59], 1e-8),
        ("communication", [0.999_255_83, 0.996_164_05, 0.973_820_42, 0.958_718_92], 1e-8),
        ("computation", [1.0, 0.955_003_19, 0.813_409_33, 0.614_363_94], 1e-8),
        // The store spreads each reading of a counter evenly over the time since the one before.
        ("instructions", [1.0, 0.967_486_33, 0.941_458_29, 0.910_174_67], 1e-3),
        ("ipc", [1.0, 0.999_165_98, 0.939_824_92, 0.822_628_61], 1e-3),
        ("frequency", [1.0, 0.987_921_29, 0.919_308_15, 0.820_535_09], 1e-3),
        // These two rest on a replay with an ideal network, for which PyPOP uses Dimemas.
        ("serialisation", [1.0, 0.998_423_59, 0.982_820_15, 0.979_528_63], 0.012),
        ("transfer", [0.999_255_83, 0.997_736_9, 0.990_842_96, 0.978_755_38], 0.012),
    ] {
        assert_row(runs, &format!("/efficiency/{factor}"), &published, tolerance);
    }
    assert_eq!(report["scaling"]["limit"], "computation");
}

#[test]
#[ignore = "needs TRACESCAPE_SHARED"]
fn each_public_run_compares_with_itself_and_with_the_next() {
    let all = [entries("traces/public/expected.json"), entries("traces/dvm/expected.json")].concat();
    for [(first, _), (second, _)] in all.array_windows() {
        let same = Sandbox::new().json(&["compare", first, first]);
        assert!(column(&same["regions"], "delta_s").as_array().unwrap().iter().all(|delta| delta == 0.0), "{first}");
        assert!(same["verdict"].as_str().unwrap().starts_with("B takes as long as A"), "{first}");
        let text = Sandbox::new().output(&["compare", first, second]);
        assert!(text.lines().next().unwrap().ends_with('.') && !text.contains("NaN"), "{text}");
    }
}
