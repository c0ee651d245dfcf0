//! Models, read back as a viewer reads them.

use std::process::Command;
use std::sync::Arc;

use glam::{Affine3A, Mat4, Quat, Vec2, Vec3, Vec4};
use serde_json::{Value, json};
use tracescape::output::write_model;
use tracescape::prepare::Options;
use tracescape::scene::{Exhibit, Lens, Placed, Pose, Scene, Shot, Viewport};
use tracescape::views::palette::Colour;
use tracescape::views::{Aabb, Drawing, Label, LabelStyle, Mark, Sector, Shape, Side, View};

use crate::memory::{counting, locking};
use crate::support::{Outcome, SAMPLE, Sandbox, load, stencil};

const GREY: Colour = Colour([128, 128, 128, 255]);

struct Model {
    root: Value,
    binary: Vec<u8>,
}

impl Model {
    fn read(file: &[u8]) -> Self {
        let word = |at: usize| u32::from_le_bytes(file[at..at + 4].try_into().unwrap()) as usize;
        assert_eq!((&file[..4], word(4), word(8)), (&b"glTF"[..], 2, file.len()));
        let (text, binary) = file[20..].split_at(word(12));
        Self { root: serde_json::from_slice(text).unwrap(), binary: binary[8..].to_vec() }
    }

    fn of(drawing: Drawing) -> (Self, Shot) {
        let placed = Placed { transform: Affine3A::IDENTITY, bounds: Aabb::standing(Vec3::splat(20.0)) };
        let viewport = Viewport::whole(Vec2::new(1280.0, 720.0));
        let (scene, subject) = stencil("2x2", "rank:1");
        let (mut shot, mut file) = (scene.shot(&subject, viewport).unwrap(), Vec::new());
        (shot.drawings, shot.pose) = (vec![(placed, Arc::new(drawing))], Pose::HOME);
        write_model(&shot, "test", &mut file).unwrap();
        (Self::read(&file), shot)
    }

    fn item(&self, list: &str, index: &Value) -> &Value {
        &self.root[list][index.as_u64().unwrap() as usize]
    }

    fn node(&self, name: &str) -> &Value {
        self.root["nodes"].as_array().unwrap().iter().find(|node| node["name"] == name).expect(name)
    }

    fn transform(&self, name: &str) -> Mat4 {
        let node = self.node(name);
        let vector = |key: &str| serde_json::from_value::<Vec3>(node[key].clone()).unwrap_or(Vec3::ONE);
        let rotation: Quat = serde_json::from_value(node["rotation"].clone()).unwrap();
        Mat4::from_scale_rotation_translation(vector("scale"), rotation, vector("translation"))
    }

    fn values<T: bytemuck::Pod>(&self, accessor: &Value) -> Vec<T> {
        let view = self.item("bufferViews", &self.item("accessors", accessor)["bufferView"]);
        let [start, length] = ["byteOffset", "byteLength"].map(|key| view[key].as_u64().unwrap() as usize);
        bytemuck::pod_collect_to_vec(&self.binary[start..start + length])
    }

    /// The corners of the triangles in one primitive of a node, each with its colour.
    fn triangles(&self, node: &str, primitive: usize) -> Vec<[(Vec3, Vec4); 3]> {
        let primitive = &self.item("meshes", &self.node(node)["mesh"])["primitives"][primitive];
        let places: Vec<Vec3> = self.values(&primitive["attributes"]["POSITION"]);
        let colours: Vec<[u16; 4]> = self.values(&primitive["attributes"]["COLOR_0"]);
        let corner =
            |index: u32| (places[index as usize], Vec4::from(colours[index as usize].map(f32::from)) / 65535.0);
        self.values::<[u32; 3]>(&primitive["indices"]).into_iter().map(|indexes| indexes.map(corner)).collect()
    }
}

fn alone(shape: Shape, mark: Mark) -> Vec<[(Vec3, Vec4); 3]> {
    let mut drawing = Drawing::default();
    drawing.add(shape, mark);
    Model::of(drawing).0.triangles("Marks", 0)
}

fn normal([a, b, c]: &[(Vec3, Vec4); 3]) -> Vec3 {
    (b.0 - a.0).cross(c.0 - a.0) / 2.0
}

#[test]
fn solids_are_closed_face_outwards_and_have_their_volume() {
    let volume = |shape, mark| alone(shape, mark).iter().map(|face| normal(face).dot(face[0].0) / 3.0).sum::<f32>();
    let mark = Mark::new(Vec3::new(4.0, 5.0, 6.0), Vec3::new(1.0, 2.0, 3.0), GREY);
    let quarter = Sector { hub: Vec3::ONE, inner: 4.0, outer: [8.0; 2], angles: [1.0, 2.5], height: 2.0 };
    for (found, expected) in [
        (volume(Shape::Box, mark), 48.0),
        (volume(Shape::Gem, mark), 4.0 / 3.0 * 2.4 * 3.0),
        (volume(Shape::Wedge, Mark::wedge(quarter, GREY)), 0.75 * (64.0 - 16.0) * 2.0),
    ] {
        assert!((found / expected - 1.0).abs() < 2e-3, "{found} against {expected}");
    }
}

#[test]
fn a_top_has_the_legend_s_colour_as_linear_light_and_walls_are_darker() {
    for face in alone(Shape::Box, Mark::new(Vec3::ZERO, Vec3::ONE, GREY)) {
        let is_right = |light: f32| if normal(&face).y > 0.0 { (light - 0.2159).abs() < 1e-4 } else { light < 0.12 };
        assert!(face.iter().all(|(_, colour)| is_right(colour.x) && colour.w >= 1.0), "{face:?}");
    }
}

#[test]
fn veils_are_see_through_and_a_wall_has_only_its_own_side() {
    let pane = Mark::new(Vec3::ZERO, Vec3::new(0.0, 1.0, 2.0), GREY.faded(0.2));
    let areas = |mark| alone(Shape::Pane, mark).iter().map(|face| normal(face).x).collect::<Vec<_>>();
    assert_eq!(areas(pane), [4.0, -4.0, 4.0, -4.0]);
    assert_eq!(areas(pane.seen_from(Side { axis: 0, positive: false })), [-4.0; 2]);
    let ball = Mark::new(Vec3::ZERO, Vec3::ONE, pane.colour);
    let line = Mark::line(Vec3::ZERO, Vec3::ONE, 2.0, pane.colour);
    for (shape, mark) in [(Shape::Pane, pane), (Shape::Line, line), (Shape::Spark, ball), (Shape::Glow, ball)] {
        assert!(
            alone(shape, mark).as_flattened().iter().all(|(_, colour)| (0.1..0.4).contains(&colour.w)),
            "{shape:?}"
        );
    }
}

#[test]
fn a_label_has_a_quad_for_each_letter_near_its_point_and_faces_the_camera() {
    let (mut drawing, at) = (Drawing::default(), Vec3::new(3.0, 9.0, -2.0));
    drawing.labels.push(Label::new(LabelStyle::Name, "rank 17", at, Vec3::Y));
    let (model, shot) = Model::of(drawing);
    let letters = model.triangles("Labels", 1);
    assert_eq!(letters.len(), 6 * 2);
    let backwards = shot.pose.rotation() * Vec3::Z;
    assert!(letters.iter().all(|face| face[0].0.distance(at) < 2.5 && normal(face).normalize().dot(backwards) > 0.999));
}

#[test]
fn the_camera_sees_each_point_where_the_window_does() {
    let (model, shot) = Model::of(Drawing::default());
    let lens = &model.item("cameras", &model.node("Camera")["camera"])["perspective"];
    let [field, aspect, near, far] =
        ["yfov", "aspectRatio", "znear", "zfar"].map(|key| lens[key].as_f64().unwrap() as f32);
    let clip =
        Mat4::perspective_rh(field, aspect, near, far) * model.transform("Camera").inverse() * model.transform("test");
    for corner in shot.drawings[0].0.corners() {
        let seen = clip.project_point3(corner);
        let expected = Lens::new(shot.pose, shot.viewport).project(corner).unwrap().0;
        assert!(Vec2::new(640.0 + 640.0 * seen.x, 360.0 - 360.0 * seen.y).distance(expected) < 0.1);
        assert!((0.0..1.0).contains(&seen.z));
    }
}

#[test]
fn the_command_needs_no_adapter_and_gives_a_labelled_model_a_metre_long_that_is_always_the_same() {
    let sandbox = Sandbox::new();
    for name in ["a.glb", "B.GLB"] {
        let mut command = sandbox.command(&["render", SAMPLE, "--view", "forest", "--view", "volume", "-o", name]);
        assert_eq!(Outcome::of(command.env("WGPU_BACKEND", "none")).stdout.trim(), name);
    }
    assert!(sandbox.read("a.glb") == sandbox.read("B.GLB"));
    let model = Model::read(&sandbox.read("a.glb"));
    let root = model.item("nodes", &model.root["scenes"][0]["nodes"][0]);
    let children = |node: &Value| -> Vec<_> {
        node["children"].as_array().unwrap().iter().map(|it| model.item("nodes", it)).collect()
    };
    let [forest, volume, _stage] = children(root)[..] else { panic!("{root}") };
    for exhibit in [forest, volume] {
        let names: Vec<_> = children(exhibit).iter().map(|part| &part["name"]).collect();
        assert_eq!(names, ["Marks", "Labels", "Title and legend"]);
    }
    let (to_metres, stage) = (model.transform(root["name"].as_str().unwrap()), model.triangles("Floor and walls", 0));
    let corners = || stage.as_flattened().iter().map(|corner| to_metres.transform_point3(corner.0));
    let (low, high) = (corners().fold(Vec3::MAX, Vec3::min), corners().fold(Vec3::MIN, Vec3::max));
    assert!(
        ((high - low).max_element() - 1.0).abs() < 1e-4 && (low + high.with_y(0.0)).length() < 1e-4,
        "{low} {high}"
    );
    assert!(model.root.get("extensionsRequired").is_none());
}

#[test]
fn a_stop_keeps_its_caption_and_options_for_other_outputs_are_refused() {
    let sandbox = Sandbox::new();
    sandbox.output(&["render", SAMPLE, "--stop", "2", "-o", "m.glb"]);
    assert!(Model::read(&sandbox.read("m.glb")).triangles("Caption", 1).len() > 100);
    for (options, words) in
        [("--tour", "--stop N"), ("--stop 1-2", "one stop"), ("--size 99x99", "--size"), ("--fps 9", "--fps")]
    {
        let arguments: Vec<_> = ["render", SAMPLE, "-o", "m.glb"].into_iter().chain(options.split(' ')).collect();
        sandbox.run(&arguments).assert_fails(2, &[words]);
    }
}

/// Writes a model of each view that fits a run, and returns the views' names.
fn write_views(sandbox: &Sandbox, runs: &[&str], known: &[String]) -> Vec<String> {
    let mut scene = Scene::at(&sandbox.path(runs[0]), Options::default()).unwrap();
    runs[1..].iter().for_each(|run| scene.compare_with(&sandbox.path(run), Options::default()).unwrap());
    let (mut scene, subject) = load(scene);
    let is_new = |view: &View| view.misfit_among(&subject).is_none() && !known.iter().any(|name| name == view.name());
    let write = |view: View| {
        let name = view.name().to_owned();
        scene.exhibits = vec![Exhibit::new(view)];
        let shot = scene.shot(&subject, Viewport::whole(Vec2::new(1280.0, 720.0))).unwrap();
        write_model(&shot, &name, std::fs::File::create(sandbox.path(&name)).unwrap()).unwrap();
        name
    };
    View::all().into_iter().filter(is_new).map(write).collect()
}

#[expect(clippy::print_stderr, reason = "a test cannot be ignored once it runs")]
fn validate(sandbox: &Sandbox, files: &[String]) {
    let Some(validator) = std::env::var_os("TRACESCAPE_GLTF_VALIDATOR") else {
        return eprintln!(
            "skipped: TRACESCAPE_GLTF_VALIDATOR does not name the validator, which scripts/test installs"
        );
    };
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/validate-gltf.cjs");
    let outcome =
        Outcome::of(Command::new("node").arg(script).arg(validator).args(files).current_dir(sandbox.path("")));
    let faults: Value = serde_json::from_str(&outcome.stdout).expect(&outcome.stderr);
    for file in files {
        assert_eq!(faults[file], json!([]), "{file}");
    }
}

#[test]
fn the_khronos_validator_accepts_every_view() {
    let sandbox = Sandbox::new();
    sandbox.output(&["simulate", "stencil", "--grid", "2x2x2", "-o", "small.tscape"]);
    let timer = r#"1 templated_functions_MULTI_TIME
# Name Calls Subrs Excl Incl ProfileCalls
"main [{main.c} {1,1}-{3,1}]" 1 0 2e6 2e6 0 GROUP="TAU_USER"
0 aggregates
"#;
    sandbox.write("tau/profile.0.0.0", timer).write("tau/main.c", "int main() {\n  return 0; // größe\n}\n");
    sandbox
        .write("locks.csv", locking())
        .write("sums.csv", counting(2, 8))
        .write("sample", std::fs::read(SAMPLE).unwrap());
    let mut written = Vec::new();
    for runs in
        [&["sample"][..], &["sample", "sample"], &["small.tscape", "sample"], &["locks.csv"], &["sums.csv"], &["tau"]]
    {
        written.extend(write_views(&sandbox, runs, &written));
    }
    let missing: Vec<_> =
        View::all().iter().map(|view| view.name()).filter(|name| !written.iter().any(|it| it == name)).collect();
    assert_eq!(missing, [""; 0]);
    for (name, options) in [("room", ["--room", "1"]), ("stop", ["--stop", "3"]), ("flying", ["--at", "50%"])] {
        written.push(format!("{name}.glb"));
        sandbox.output(&[&["render", SAMPLE, "-o", &format!("{name}.glb")], &options[..]].concat());
    }
    validate(&sandbox, &written);
}
