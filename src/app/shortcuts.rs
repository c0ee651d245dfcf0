//! What keys and buttons ask for. The list here is also the one that `?` shows.

use bevy_egui::egui::{self, Key, KeyboardShortcut, Modifiers};

use super::presenter::Manner;
use crate::scene::Lead;
use crate::views::Step;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Command {
    Open,
    OpenFolder,
    Compare,
    CompareFolder,
    /// The second run becomes the first.
    RotateRuns,
    SaveScene,
    SavePicture,
    ToggleTheme,
    Home,
    HeadOn,
    Walk,
    ToggleFlight,
    PlayOrPause,
    FollowPresent,
    StepBack,
    StepForward,
    Slower,
    Faster,
    ToggleLoop,
    ToggleTotals,
    TogglePanels,
    ToggleFindings,
    NextFinding,
    /// With its index.
    ShowFinding(usize),
    Follow(Lead),
    ShowSearch,
    TogglePath,
    Rooms(Step),
    /// So many rooms, layers or pages on.
    Advance(i32),
    LeaveRoom,
    ToggleSound,
    Sweep,
    Tour(Manner),
    EndTour,
    /// So many stops on.
    StepTour(isize),
    GoToStop(usize),
    /// Goes on with the tour, or holds it.
    Resume,
    AddStop,
    /// The present stop takes the present view.
    RetakeStop,
    /// So many values on.
    TurnKnob(isize),
    OpenLesson(usize),
    /// The changes to the tour may be lost.
    Discard,
    Dismiss,
    Help,
}

const fn plain(key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers::NONE, key)
}

/// Each command with its keys and what it does.
pub(super) const SHORTCUTS: &[(Command, &[KeyboardShortcut], &str)] = &[
    (Command::Home, &[plain(Key::Home), plain(Key::H)], "Show everything"),
    (Command::HeadOn, &[plain(Key::V)], "Look head-on at an exhibit"),
    (Command::Walk, &[plain(Key::K)], "Walk through the forest"),
    (Command::ToggleFlight, &[plain(Key::F)], "Free flight: a drag looks around"),
    (Command::NextFinding, &[plain(Key::N)], "Fly to the next finding"),
    (Command::ToggleFindings, &[plain(Key::I)], "List the findings"),
    (Command::TogglePath, &[plain(Key::C)], "Draw the critical path"),
    // It comes first, as a shortcut without Shift also matches with it.
    (Command::Rooms(Step::Revealing(-1)), &[KeyboardShortcut::new(Modifiers::SHIFT, Key::R)], "A more revealing room"),
    (Command::Rooms(Step::Revealing(1)), &[plain(Key::R)], "The next most revealing room"),
    (Command::Advance(1), &[plain(Key::Period)], "The next room, layer or line"),
    (Command::Advance(-1), &[plain(Key::Comma)], "The one before"),
    (Command::Rooms(Step::Floor(1)), &[plain(Key::PageUp)], "A floor up"),
    (Command::Rooms(Step::Floor(-1)), &[plain(Key::PageDown)], "A floor down"),
    (Command::LeaveRoom, &[plain(Key::O), plain(Key::Backspace)], "Out of the skyscraper"),
    (Command::PlayOrPause, &[plain(Key::Space)], "Play or pause"),
    (Command::FollowPresent, &[plain(Key::End)], "To the present of a live run"),
    (Command::StepBack, &[plain(Key::ArrowLeft)], "Step back"),
    (Command::StepForward, &[plain(Key::ArrowRight)], "Step forward"),
    (Command::Slower, &[plain(Key::ArrowDown)], "Play slower"),
    (Command::Faster, &[plain(Key::ArrowUp)], "Play faster"),
    (Command::ToggleLoop, &[plain(Key::L)], "Loop"),
    (Command::ToggleTotals, &[plain(Key::T)], "Totals, or the sliding window"),
    (Command::ToggleSound, &[plain(Key::M)], "Sound on or off"),
    (Command::Sweep, &[plain(Key::G)], "Hear each layer of the grid in turn"),
    (Command::Tour(Manner::Preview), &[plain(Key::U)], "Take the tour"),
    (Command::Tour(Manner::Booth), &[KeyboardShortcut::new(Modifiers::SHIFT, Key::F5)], "Loop the tour, for a booth"),
    (Command::Tour(Manner::Present), &[plain(Key::F5)], "Present the tour on the whole screen"),
    (Command::AddStop, &[plain(Key::B)], "Add this view to the tour"),
    (Command::TogglePanels, &[plain(Key::P)], "Fold the side panels away"),
    // It comes first, as a shortcut without Shift also matches with it.
    (
        Command::OpenFolder,
        &[KeyboardShortcut::new(Modifiers::COMMAND.plus(Modifiers::SHIFT), Key::O)],
        "Open a folder with a file for each rank",
    ),
    (Command::Open, &[KeyboardShortcut::new(Modifiers::COMMAND, Key::O)], "Open a trace or a scene"),
    (Command::SaveScene, &[KeyboardShortcut::new(Modifiers::COMMAND, Key::S)], "Save the scene"),
    (Command::SavePicture, &[plain(Key::F12)], "Save a picture of the world"),
    (Command::ToggleTheme, &[plain(Key::F8)], "A white or a dark stage"),
    (Command::Dismiss, &[plain(Key::Escape)], "Cancel, close, or clear the selection"),
    (Command::Help, &[plain(Key::Questionmark), plain(Key::F1)], "Show these keys"),
];

/// The keys that go first during a tour. Clickers send the page keys.
pub(super) const TOUR_SHORTCUTS: &[(Command, &[KeyboardShortcut], &str)] = &[
    (Command::StepTour(1), &[plain(Key::ArrowRight), plain(Key::PageDown)], "In a tour: the next stop"),
    (Command::StepTour(-1), &[plain(Key::ArrowLeft), plain(Key::PageUp)], "The stop before"),
    (Command::Resume, &[plain(Key::Enter)], "Hold the tour, or resume it"),
    (Command::TurnKnob(1), &[plain(Key::Plus), plain(Key::Equals)], "Turn a lesson's knob up"),
    (Command::TurnKnob(-1), &[plain(Key::Minus)], "Turn it down"),
];

/// The ways of moving that are no single command.
pub(super) const GESTURES: &[(&str, &str)] = &[
    ("Drag", "Orbit"),
    ("Shift+drag, middle drag", "Pan"),
    ("Scroll, pinch", "Zoom to the pointer"),
    ("W A S D, Q E", "Fly; down and up. Shift is faster"),
    ("Right drag", "Look around"),
    ("Click, Ctrl+click", "Select; add to the selection"),
    ("Ctrl+drag", "Brush: select all in a box"),
    ("Double-click", "Fly to a thing"),
    ("Shift+drag on the strip", "Choose the range"),
    ("Scroll, drag on a timeline", "Zoom and pan its time"),
    ("Shift+drag on a timeline", "Measure"),
];

/// The commands whose keys were pressed in this frame.
pub(super) fn pressed(input: &mut egui::InputState, is_touring: bool) -> Vec<Command> {
    let mut commands = Vec::new();
    for (command, keys, _) in TOUR_SHORTCUTS.iter().filter(|_| is_touring).chain(SHORTCUTS) {
        let presses = keys.iter().map(|key| input.count_and_consume_key(key.modifiers, key.logical_key));
        commands.extend(std::iter::repeat_n(*command, presses.sum()));
    }
    commands
}

/// The keys of `command` as they are printed, and what it does.
pub(super) fn describe(command: Command, context: &egui::Context) -> (String, &'static str) {
    let Some((_, keys, effect)) = SHORTCUTS.iter().chain(TOUR_SHORTCUTS).find(|entry| entry.0 == command) else {
        return Default::default();
    };
    let name = |key: &KeyboardShortcut| context.format_shortcut(key).replace("Questionmark", "?");
    (keys.iter().map(name).collect::<Vec<_>>().join(", "), effect)
}
