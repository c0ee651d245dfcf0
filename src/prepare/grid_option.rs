//! What `--grid` takes: a shape, or the path of a table of coordinates.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use super::Error;
use crate::import::read_coordinates;
use crate::run::text::serde_as_text;
use crate::run::{GridShape, UserGrid};

/// Every path has one of these, and no shape does.
const SIGNS_OF_A_PATH: [char; 3] = ['.', '/', '\\'];

/// The grid as the user names it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum GridOption {
    /// Its axes, which ranks fill in order.
    Shape(GridShape),
    /// A file with the coordinates of each rank.
    Table(PathBuf),
}

impl GridOption {
    pub(super) fn read(&self) -> Result<UserGrid, Error> {
        match self {
            Self::Shape(shape) => Ok(UserGrid { shape: shape.clone(), positions: None }),
            Self::Table(path) => read_coordinates(path).map_err(Error::at(path)),
        }
    }
}

impl FromStr for GridOption {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.contains(SIGNS_OF_A_PATH) { Ok(Self::Table(text.into())) } else { text.parse().map(Self::Shape) }
    }
}

impl fmt::Display for GridOption {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Shape(shape) => shape.fmt(f),
            Self::Table(path) if path.to_string_lossy().contains(SIGNS_OF_A_PATH) => path.display().fmt(f),
            Self::Table(path) => write!(f, "./{}", path.display()),
        }
    }
}

serde_as_text!(GridOption);
