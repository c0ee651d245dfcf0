//! Paraver, PICL and CSV on real traces.

use std::process::Command;

use serde_json::Value;

use crate::support::{SAMPLE, Sandbox, shared};

fn region<'a>(summary: &'a Value, name: &str) -> &'a Value {
    summary["regions"].as_array().unwrap().iter().find(|region| region["name"] == name).unwrap()
}

#[test]
#[ignore = "needs TRACESCAPE_SHARED"]
fn extraes_calls_last_as_long_as_the_states_that_they_cause() {
    for (trace, calls) in [
        ("epoch-16", [("MPI_Sendrecv", "Send Receive"), ("MPI_Barrier", "Synchronization")]),
        ("lulesh-cut", [("MPI_Allreduce", "Group Communication"), ("MPI_Isend", "Immediate Send")]),
    ] {
        let summary = Sandbox::new().json(&["summary", &shared(&format!("traces/public/paraver/{trace}"))]);
        for (call, state) in calls {
            for key in ["calls", "inclusive_s"] {
                assert_eq!(region(&summary, call)[key], region(&summary, state)[key], "{trace}: {key} of {call}");
            }
        }
        assert_eq!(summary["bands_s"]["compute"], region(&summary, "Running")["inclusive_s"], "{trace}");
        let repairs: Vec<_> = summary["repairs"].as_array().unwrap().iter().map(|repair| &repair["kind"]).collect();
        assert_eq!(repairs, if trace == "lulesh-cut" { &["end_without_begin"][..] } else { &[] });
    }
}

#[test]
fn a_run_keeps_its_efficiency_in_each_text_format() {
    let sandbox = Sandbox::new();
    let mut plain = flate2::read::GzDecoder::new(std::fs::File::open(SAMPLE).unwrap());
    std::io::copy(&mut plain, &mut std::fs::File::create(sandbox.path("run.paje")).unwrap()).unwrap();
    let original = sandbox.json(&["summary", "run.paje"]);
    for (script, file, format) in
        [("paraver", "run.prv", "paraver"), ("picl", "run.trf", "picl"), ("timers", "run.csv", "csv")]
    {
        let script = format!("{}/scripts/generate/{script}.py", env!("CARGO_MANIFEST_DIR"));
        let status = Command::new("python3")
            .args(["-B", &script])
            .args(["run.paje", file].map(|name| sandbox.path(name)))
            .status();
        assert!(status.unwrap().success());
        let summary = sandbox.json(&["summary", file]);
        assert_eq!((&summary["format"], &summary["repairs"]), (&format.into(), &original["repairs"]));
        for key in ["/duration_s", "/processors", "/collectives"] {
            assert_eq!(summary.pointer(key), original.pointer(key), "{format}: {key}");
        }
        let parallel = |summary: &Value| summary["efficiency"]["parallel"].as_f64().unwrap();
        assert!((parallel(&summary) - parallel(&original)).abs() < 1e-4, "{format}: {}", summary["efficiency"]);
        assert!(format == "csv" || summary["messages"] == original["messages"], "{format}: {}", summary["messages"]);
    }
}
