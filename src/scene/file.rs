//! Scenes as RON files.

use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use ron::extensions::Extensions;
use ron::ser::PrettyConfig;

use super::{Scene, Source};
use crate::prepare::{self, write_atomically};
use crate::run::text::printable;
use crate::run::{Error, Result};

/// The version of the scene format that this release writes.
pub(super) const VERSION: u32 = 1;
const MOST_BYTES: usize = 16 << 20;
const MOST_EXHIBITS: usize = 64;

pub(super) fn first_version() -> u32 {
    1
}

/// Spares people from writing `Some(…)` and double brackets.
fn dialect() -> ron::Options {
    ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME | Extensions::UNWRAP_VARIANT_NEWTYPES)
}

pub(super) fn text_of(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    if File::open(path)?.take(MOST_BYTES as u64 + 1).read_to_end(&mut bytes)? > MOST_BYTES {
        return Err(Error::TooLarge { what: "bytes", limit: MOST_BYTES });
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

pub(super) fn parsed<T: serde::de::DeserializeOwned>(text: &str) -> Result<T> {
    dialect().from_str(text).map_err(|error| {
        let start = error.span.start;
        Error::Invalid(format!("line {}, column {}: {}", start.line, start.col, printable(&error.code.to_string())))
    })
}

/// What is read first, as a later version may hold things that this release cannot parse.
#[derive(serde::Deserialize)]
struct Versioned {
    version: u32,
}

impl Scene {
    pub(super) fn parse(text: &str) -> Result<Self> {
        let text = text.trim_start_matches('\u{feff}');
        if let Ok(Versioned { version }) = dialect().from_str(text)
            && version > VERSION
        {
            return Err(Error::Invalid(format!("the scene has version {version}, which needs a newer tracescape")));
        }
        let mut scene: Self = parsed(text)?;
        scene.check()?;
        scene.settle_tour()?;
        Ok(scene)
    }

    pub(super) fn check(&self) -> Result<()> {
        if self.exhibits.len() > MOST_EXHIBITS {
            return Err(Error::TooLarge { what: "exhibits", limit: MOST_EXHIBITS });
        }
        self.check_runs()?;
        let fault = self.exhibits.iter().find_map(super::Exhibit::fault);
        let fault = fault.or(self.camera.and_then(|pose| pose.fault())).or(self.clock.fault()).or(self.sound.fault());
        fault.map_or(Ok(()), |fault| Err(Error::Invalid(fault.to_owned())))
    }

    fn paths(&mut self) -> Vec<&mut PathBuf> {
        let named = std::iter::once(&mut self.source).chain(&mut self.others).flat_map(|source| match source {
            Source::Trace { path, options } => std::iter::once(path).chain(options.paths()).collect(),
            Source::Simulation(_) => Vec::new(),
        });
        named.chain(&mut self.source_folders).collect()
    }

    pub(super) fn read(path: &Path) -> Result<Self> {
        let mut scene = Self::parse(&text_of(path)?)?;
        for named in scene.paths() {
            *named = path.with_file_name("").join(&*named);
        }
        Ok(scene)
    }

    /// The files that the scene's runs are read from.
    pub fn files(&self) -> Vec<PathBuf> {
        self.clone().paths().into_iter().map(std::mem::take).collect()
    }

    /// Writes the scene to `path`. It names its trace relative to itself, so both can move together.
    pub fn save(&self, path: &Path) -> Result<(), prepare::Error> {
        let write = |mut file: &File| -> Result<()> {
            let folder = std::path::absolute(path)?.with_file_name("").canonicalize()?;
            let mut scene = Self { version: VERSION, ..self.clone() };
            for named in scene.paths() {
                let absolute = named.canonicalize().or_else(|_| std::path::absolute(&*named))?;
                *named = pathdiff::diff_paths(&absolute, &folder).unwrap_or(absolute);
            }
            let text = dialect().to_string_pretty(&scene, PrettyConfig::new().depth_limit(2));
            Ok(writeln!(file, "{}", text.map_err(|error| Error::Invalid(error.to_string()))?)?)
        };
        write_atomically(path, &self.files(), |file| write(file).map_err(prepare::Error::at(path))).map(drop)
    }
}
