//! The file dialogs for opening a run and saving a scene.

use bevy_egui::egui::{self, Align2};
use egui_file_dialog::{DialogMode, DialogState, FileDialog};

use super::{Desk, Workings};
use crate::app::presenter::TourState;
use crate::run::text::printable;
use crate::scene::Scene;

/// Made on first use, as a dialog looks at every mounted disk.
#[derive(Default)]
pub(super) struct Dialogs {
    dialog: Option<FileDialog>,
    /// Whether the run that is picked joins those that are shown.
    compares: bool,
}

impl Dialogs {
    fn dialog(&mut self) -> &mut FileDialog {
        self.dialog.get_or_insert_with(|| {
            let dialog = FileDialog::new().anchor(Align2::CENTER_CENTER, [0.0, 0.0]).default_size([720.0, 420.0]);
            dialog.default_file_name("scene.ron")
        })
    }

    pub fn is_open(&self) -> bool {
        self.dialog.as_ref().is_some_and(|dialog| matches!(dialog.state(), DialogState::Open))
    }

    pub fn ask_for_trace(&mut self, compares: bool) {
        self.compares = compares;
        self.dialog().pick_file();
    }

    pub fn ask_for_folder(&mut self, compares: bool) {
        self.compares = compares;
        self.dialog().pick_directory();
    }

    /// It offers the `known` file of the scene.
    pub fn ask_where_to_save(&mut self, known: Option<std::path::PathBuf>) {
        let known = known.and_then(|path| std::path::absolute(path).ok());
        if let Some((folder, name)) = known.as_ref().and_then(|path| path.parent().zip(path.file_name())) {
            let config = self.dialog().config_mut();
            (config.initial_directory, config.default_file_name) =
                (folder.to_owned(), name.to_string_lossy().into_owned());
            config.opening_mode = egui_file_dialog::OpeningMode::AlwaysInitialDir;
        }
        self.dialog().save_file();
    }
}

pub(super) fn show(context: &egui::Context, desk: &mut Desk, workings: &mut Workings) {
    let Some(dialog) = &mut desk.dialogs.dialog else { return };
    dialog.update(context);
    let Some(path) = dialog.take_picked() else { return };
    workings.pace.is_moving = true;
    if dialog.mode() != DialogMode::SaveFile {
        match workings.shown.as_ref().filter(|_| desk.dialogs.compares) {
            Some(shown) => workings.loading.compare(shown.scene.clone(), &path, &mut workings.trouble),
            None => workings.loading.open(&path, &mut workings.trouble),
        }
    } else if !Scene::is_file(&path) {
        // Adding the ending here could replace a file that the dialog has not asked about.
        workings.trouble.0 = Some("Nothing was saved: a scene's name must end in .ron".to_owned());
    } else if let Some(shown) = &workings.shown {
        let notice = format!("Saved {}", printable(&path.to_string_lossy()));
        match workings.eye.as_seen(shown, &workings.screen.viewport).save(&path) {
            Ok(()) => {
                (desk.notice, workings.presenter.state) = (Some(notice), TourState::Saved);
                workings.watch.follow(Some(path));
            }
            Err(error) => workings.trouble.0 = Some(error.to_string()),
        }
    }
}
