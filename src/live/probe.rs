//! The sources that programs are instrumented with, and the PMPI library that is built from them.

use std::ffi::OsString;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use super::private_folder;
use crate::prepare::{Error, write_atomically};
use crate::run;

/// Each file's name and text. The probe is the first two.
const SOURCES: [(&str, &str); 4] = [
    ("tracescape.h", include_str!("../../live/tracescape.h")),
    ("probe.c", include_str!("../../live/probe.c")),
    ("jacobi.c", include_str!("../../live/jacobi.c")),
    ("example.py", include_str!("../../live/example.py")),
];
const FLAGS: [&str; 4] = ["-O2", "-shared", "-fPIC", "-pthread"];

/// Puts the header, the probe and the examples into `folder`, and returns their paths. It replaces no other text.
pub fn write_sources(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    std::fs::create_dir_all(folder).map_err(Error::at(folder))?;
    let paths = SOURCES.map(|(name, _)| folder.join(name));
    let is_changed = |(path, source): &(&PathBuf, (&str, &str))| {
        path.is_file() && std::fs::read(path).is_ok_and(|old| old != source.1.as_bytes())
    };
    if let Some((path, _)) = paths.iter().zip(SOURCES).find(is_changed) {
        return Err(Error::at(path)(run::Error::Invalid("it exists and differs, so it is not replaced".to_owned())));
    }
    for (path, (_, text)) in paths.iter().zip(SOURCES) {
        write_atomically(path, &[], |mut file| file.write_all(text.as_bytes()).map_err(Error::at(path)))?;
    }
    Ok(paths.into())
}

/// The probe for the MPI of `$MPICC` or `mpicc`, which is built the first time. `None` if there is no `mpicc`.
pub fn library() -> Result<Option<PathBuf>, Error> {
    let named = std::env::var_os("MPICC").filter(|name| !name.is_empty());
    let compiler = PathBuf::from(named.clone().unwrap_or_else(|| OsString::from("mpicc")));
    // A wrapper shows the paths of its MPI, and so tells one that has been loaded in place of another.
    let shown = match Command::new(&compiler).arg("-show").output() {
        Err(error) if error.kind() == ErrorKind::NotFound && named.is_none() => return Ok(None),
        outcome => outcome.map_err(Error::at(&compiler))?.stdout,
    };
    let version = Command::new(&compiler).arg("--showme:version").output().map_err(Error::at(&compiler))?.stdout;
    let mut key = DefaultHasher::new();
    (&SOURCES[..2], FLAGS, &compiler, shown, version).hash(&mut key);
    let folder = private_folder()?;
    let library = folder.join(format!("probe-{:016x}.so", key.finish()));
    if library.to_string_lossy().contains([' ', ':']) {
        let unfit = "LD_PRELOAD cannot name a path with a space or a colon. Set XDG_CACHE_HOME to another folder";
        return Err(Error::at(&folder)(run::Error::Invalid(unfit.to_owned())));
    }
    if !library.is_file() {
        let work = tempfile::tempdir_in(&folder).map_err(Error::at(&folder))?;
        let (sources, built) = (write_sources(work.path())?, work.path().join("probe.so"));
        let output = Command::new(&compiler).args(FLAGS).arg(&sources[1]).arg("-o").arg(&built).output();
        let Output { status, stderr, .. } = output.map_err(Error::at(&compiler))?;
        if !status.success() {
            let said = String::from_utf8_lossy(&stderr);
            let cause = said.lines().find(|line| line.contains("error")).or(said.lines().next()).unwrap_or("no reason");
            return Err(Error::at(&compiler)(run::Error::Invalid(format!("it could not build the probe: {cause}"))));
        }
        std::fs::rename(built, &library).map_err(Error::at(&library))?;
    }
    Ok(Some(library))
}
