//! What an output's name asks for.

use std::path::Path;

use crate::output::FilmFormat;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Picture,
    Film(FilmFormat),
    Sound,
    Model,
}

impl Kind {
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "png" => Some(Self::Picture),
            "mp4" => Some(Self::Film(FilmFormat::Mp4)),
            "gif" => Some(Self::Film(FilmFormat::Gif)),
            "wav" => Some(Self::Sound),
            "glb" => Some(Self::Model),
            _ => None,
        }
    }

    /// Whether it has pixels, and so needs a graphics adapter.
    pub fn is_drawn(self) -> bool {
        matches!(self, Self::Picture | Self::Film(_))
    }

    /// Whether it takes time to play.
    pub fn lasts(self) -> bool {
        matches!(self, Self::Film(_) | Self::Sound)
    }
}
