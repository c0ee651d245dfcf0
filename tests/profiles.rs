//! Real profiles against the reports of their own tools, and against other records of the same runs.

use std::path::Path;

use serde_json::Value;
use tracescape::analysis::Summary;
use tracescape::run::{Band, BandRules, Progress, Run};

use crate::support::shared;

const DVM_SAMPLES: [&str; 3] = ["add_2x2", "jacobi_2x2x2", "jacobi_4x2"];

fn open(name: &str) -> Run {
    let progress = Progress::default();
    let builder = tracescape::import::read(
        Path::new(&shared(name)),
        BandRules::default(),
        None,
        tracescape::import::MemoryOptions::default(),
        &progress,
    )
    .unwrap();
    let run = builder.into_run(None, &progress).unwrap();
    assert_eq!(run.catalog().repairs, [], "{name}");
    run
}

fn json(name: &str) -> Value {
    serde_json::from_slice(&std::fs::read(shared(name)).unwrap()).unwrap()
}

#[track_caller]
fn assert_near(found: f64, stated: f64, tolerance: f64, what: &str) {
    assert!((found - stated).abs() <= tolerance, "{what}: {found} is not {stated}");
}

/// One interval of a run, with all below it.
struct Subtree<'a>(&'a Run, u32);

impl<'a> Subtree<'a> {
    fn named(run: &'a Run, name: &str) -> Self {
        let catalog = run.catalog();
        let index = catalog.intervals.iter().position(|interval| catalog.regions[interval.region as usize] == name);
        Self(run, index.unwrap_or_else(|| panic!("there is no {name}")) as u32)
    }

    fn holds(&self, interval: u32) -> bool {
        let parent = |&inner: &u32| self.0.catalog().intervals[inner as usize].parent;
        std::iter::successors(Some(interval), parent).any(|outer| outer == self.1)
    }

    fn time(&self, processor: u32, bands: &[Band]) -> f64 {
        let entries = self.0.profile(processor).unwrap().filter(|entry| self.holds(entry.interval));
        entries.filter(|entry| bands.contains(&entry.band())).map(|entry| entry.exclusive as f64 / 1e9).sum()
    }

    fn calls(&self, processor: u32) -> u64 {
        self.0.profile(processor).unwrap().filter(|entry| entry.interval == self.1).map(|entry| entry.calls).sum()
    }

    fn measure(&self, processor: u32, name: &str) -> f64 {
        let measure = self.0.catalog().measures.iter().position(|measure| measure.name == name).unwrap() as u32;
        let entries = self.0.measures(processor).unwrap().filter(|entry| self.holds(entry.interval));
        entries.filter(|entry| entry.measure == measure).map(|entry| entry.value).sum()
    }
}

fn dvm_name(id: &Value) -> String {
    let kind =
        if id["nlev"] == 0 { "program" } else { ["SEQ", "PAR", "USER"][id["t"].as_u64().unwrap() as usize - 21] };
    let expression = if id["expr"] == 2_000_000_000 { String::new() } else { format!(" EXPR={}", id["expr"]) };
    format!("{kind} {}:{}{expression}", id["pname"].as_str().unwrap(), id["nline"])
}

fn assert_interval_is_as_reported(run: &Run, reported: &Value, tolerance: f64) {
    let name = dvm_name(&reported["id"]);
    let interval = Subtree::named(run, &name);
    let longest = run.processor_ids().map(|processor| interval.time(processor, &Band::ALL)).fold(0.0, f64::max);
    for processor in run.processor_ids() {
        let time = |bands: &[Band]| interval.time(processor, bands);
        for (key, found) in [
            ("exec_time", time(&Band::ALL)),
            ("prod_cpu", time(&[Band::Compute])),
            ("prod_sys", time(&[Band::System])),
            ("prod_io", time(&[Band::Io])),
            ("lost_time", longest - time(&[Band::Compute, Band::System, Band::Io])),
            ("comm", time(&[Band::Transfer])),
            ("real_comm", interval.measure(processor, "real synchronisation")),
            ("synch", interval.measure(processor, "synchronisation")),
            ("time_var", interval.measure(processor, "variation")),
        ] {
            let stated = reported["proc_times"][processor as usize][key].as_f64().unwrap();
            assert_near(found, stated, tolerance, &format!("{name}, processor {processor}, {key}"));
        }
        assert_eq!(interval.calls(processor), reported["id"]["nenter"].as_f64().unwrap() as u64, "{name}");
    }
    // The JSON report has these only as sums.
    let mean = |measure: &str| {
        run.processor_ids().map(|processor| interval.measure(processor, measure)).sum::<f64>() / f64::from(run.ranks())
    };
    let share = |sum: &Value| sum.as_f64().unwrap() / f64::from(run.ranks());
    assert_near(mean("overlap"), share(&reported["times"]["overlap"]), tolerance, &name);
    for (index, operation) in ["I/O", "reduction", "shadow", "remote access"].iter().enumerate() {
        let stated = &reported["col_op"][index];
        assert_near(mean(&format!("{operation} communication")), share(&stated["comm"]), tolerance, &name);
        assert_near(mean(&format!("{operation} calls")), stated["ncall"].as_f64().unwrap(), 0.0, &name);
    }
}

#[test]
#[ignore = "needs TRACESCAPE_SHARED"]
fn each_dvm_form_gives_the_analysers_figures_for_every_interval_and_processor() {
    for sample in DVM_SAMPLES {
        let report = json(&format!("traces/dvm/{sample}.json"));
        for (form, tolerance) in [("sts.gz+", 2e-8), ("json", 2e-8), ("txt", 3e-4)] {
            let run = open(&format!("traces/dvm/{sample}.{form}"));
            assert_eq!(run.grid().to_string().replace(['x', '×'], "*"), report["p_heading"]);
            assert_eq!(run.host_name(run.ranks() - 1), report["proc"][0]["node_name"].as_str());
            for reported in report["inter"].as_array().unwrap() {
                assert_interval_is_as_reported(&run, reported, tolerance);
            }
        }
    }
}

#[test]
#[ignore = "needs TRACESCAPE_SHARED"]
fn a_cube_profile_with_many_roots_agrees_with_the_trace_of_its_run() {
    let run = open("traces/public/cube/sst-mpi-coverage/profile.cubex");
    let summary = Summary::of(&run, run.whole()).unwrap();
    let references = json("traces/public/expected.json");
    let is_its_trace = |entry: &&Value| entry["path"] == "otf2/scorep-sst-mpi-coverage/traces.otf2";
    let trace = references.as_array().unwrap().iter().find(is_its_trace).unwrap();
    assert_eq!(summary.processors, trace["processors"]);
    assert_eq!(summary.regions.iter().map(|region| region.calls).sum::<u64>(), trace["spans"]);
    for (found, stated) in summary.regions.iter().zip(trace["regions"].as_array().unwrap()) {
        assert_eq!((&*found.name, found.calls), (stated["name"].as_str().unwrap(), stated["calls"].as_u64().unwrap()));
        // The trace's clocks were corrected, and the profile's were not.
        assert_near(found.inclusive_s, stated["inclusive_s"].as_f64().unwrap(), 1e-4 * found.inclusive_s, &found.name);
    }
}

#[test]
#[ignore = "needs TRACESCAPE_SHARED"]
fn the_call_tree_of_a_tau_profile_adds_up_to_the_times_that_it_states() {
    for sample in ["cpi-mpi", "matmult-mpi"] {
        let run = open(&format!("traces/public/tau/{sample}"));
        let catalog = run.catalog();
        assert_eq!(catalog.intervals.iter().filter(|interval| interval.parent.is_none()).count(), 1);
        for region in Summary::of(&run, run.whole()).unwrap().regions {
            let own =
                (0..).zip(&catalog.intervals).filter(|(_, own)| catalog.regions[own.region as usize] == region.name);
            let of_all = |index| run.processor_ids().map(|id| Subtree(&run, index).time(id, &Band::ALL)).sum::<f64>();
            assert_near(own.map(|(index, _)| of_all(index)).sum(), region.inclusive_s, 1e-8, &region.name);
        }
    }
}
