//! The views of source text.

use tracescape::scene::Scene;
use tracescape::views::{Drawing, Printout, PrintoutWall, SourceText, Subject, View, palette};

use crate::support::{Sandbox, draw, load, open, processors_in, shared};

const PROGRAM: &str = "\u{feff}void relax(void)\r\n{\r\n\tsweep(); /* größe 网格 \u{1b} */\r\n}\r\n\r\nint main() {\r\n\trelax();\r\n}\r\n";

/// A TAU profile of four ranks, in which `relax` takes 3 s on rank 2 and 1 s elsewhere, and `main` 1 s more.
fn profiled(sandbox: &Sandbox, file: &str) -> Scene {
    for (rank, relax) in [1, 1, 3, 1].into_iter().enumerate() {
        let [outer, inner] =
            [("main", "{6,1}-{8,1}"), ("relax", "{1,1}")].map(|(name, lines)| format!("{name} [{{{file}}} {lines}]"));
        let timer = |name: &str, own, all| format!("\"{name}\" 1 0 {own}e6 {all}e6 0 GROUP=\"TAU_USER\"\n");
        let timers = [
            timer(&outer, 1, relax + 1),
            timer(&inner, relax, relax),
            timer(&format!("{outer} => {inner}"), relax, relax),
        ];
        let profile = format!(
            "3 templated_functions_MULTI_TIME\n# Name Calls Subrs Excl Incl ProfileCalls\n{}0 aggregates\n",
            timers.concat()
        );
        sandbox.write(&format!("runs/one/profile.{rank}.0.0"), profile);
    }
    Scene::at(&sandbox.path("runs/one"), tracescape::prepare::Options::default()).unwrap()
}

fn words(drawing: &Drawing) -> String {
    drawing.inscriptions.iter().map(|each| each.text.as_str()).collect()
}

fn page((scene, subject): &(Scene, Subject)) -> Drawing {
    draw(&View::SourceText(SourceText::default()), scene, subject)
}

#[test]
fn a_source_is_found_beside_the_trace_or_below_a_given_folder_and_else_the_places_are_named() {
    let sandbox = Sandbox::new();
    let mut scene = profiled(&sandbox, "/gone/app/src/heat.c");
    let missing = words(&page(&load(scene.clone())));
    assert!(
        ["heat.c cannot be shown", "at /gone/app/src/heat.c", "runs/one", "--source"]
            .iter()
            .all(|part| missing.contains(part)),
        "{missing}"
    );

    sandbox.write("runs/src/heat.c", "beside").write("code/old/heat.c", "stale").write("code/new/src/heat.c", PROGRAM);
    assert!(words(&page(&load(scene.clone()))).contains("beside"));
    scene.source_folders.push(sandbox.path("code"));
    let text = words(&page(&load(scene)));
    assert!(text.contains("    sweep(); /* größe 网格") && !text.contains(['\u{1b}', '\r', '\u{feff}']), "{text}");
}

#[test]
fn a_file_that_is_no_source_code_is_not_read() {
    let sandbox = Sandbox::new();
    let secret = sandbox.write("id_rsa", "the key").path("id_rsa");
    let text = words(&page(&load(profiled(&sandbox, secret.to_str().unwrap()))));
    assert!(text.contains("not read") && !text.contains("the key"), "{text}");
}

#[test]
fn lines_have_the_time_of_their_interval_and_a_click_chooses_it() {
    let sandbox = Sandbox::new();
    let (mut scene, subject) = load(profiled(sandbox.write("runs/heat.c", PROGRAM), "heat.c"));
    let drawing = draw(&View::SourceText(SourceText::default()), &scene, &subject);
    let lines: Vec<_> = drawing.targets.iter().filter(|target| target.hint.contains("on these lines")).collect();
    let hints: Vec<_> = lines
        .iter()
        .map(|target| format!("{}: {}", target.hint.split(' ').next().unwrap(), target.hint.lines().nth(1).unwrap()))
        .collect();
    let [relax, main] = ["relax: 1.5 s, of which 1.5 s on these lines", "main: 2.5 s, of which 1 s on these lines"];
    assert_eq!(hints, [relax, relax, relax, relax, main, main, main]);
    scene.follow(&lines[2].action, 0, &subject);
    assert!(subject.run.catalog().interval_name(scene.interval.unwrap()).starts_with("relax"));
}

#[test]
fn the_cornice_reaches_furthest_on_the_slow_rank() {
    let sandbox = Sandbox::new();
    let (scene, subject) = load(profiled(sandbox.write("runs/heat.c", PROGRAM), "heat.c"));
    let wall = draw(&View::PrintoutWall(PrintoutWall::default()), &scene, &subject);
    let reach = |rank| {
        wall.solids().filter(|mark| mark.processor() == Some(rank)).map(|mark| mark.bounds().max.z).fold(0.0, f32::max)
    };
    assert_eq!([0, 1, 2, 3].map(|rank| (reach(rank) / reach(0)).round() as u32), [1, 1, 3, 1]);
    assert_eq!(processors_in(&wall, palette::OUTLIER), [2].into());
}

#[test]
fn a_long_file_scrolls_and_its_printout_stays_small() {
    let sandbox = Sandbox::new();
    let long = PROGRAM.to_owned() + &"int filler;\n".repeat(100_000) + "int last;";
    let (scene, subject) = load(profiled(sandbox.write("runs/heat.c", long), "heat.c"));
    let mut view = View::SourceText(SourceText::default());
    assert!(
        view.advance(i32::MAX, &scene.inputs(&subject)) && words(&draw(&view, &scene, &subject)).contains(" last;")
    );
    let printout = draw(&View::Printout(Printout::default()), &scene, &subject);
    assert!(printout.targets.len() + printout.inscriptions.len() < 10_000);
}

#[test]
#[ignore = "needs TRACESCAPE_SHARED"]
fn the_page_of_a_dvm_run_opens_on_the_planted_work() {
    let drawing = page(&open(shared("traces/dvm/jacobi_2x2x2.sts.gz+")));
    assert!(drawing.caption.lines[1].0.contains("EXPR=21") && words(&drawing).contains("S = SQRT(S*S)"));
}
