//! Writes a file so that a failure leaves the old one whole.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::Error;
use crate::run;

/// The temporary files that are being filled.
fn unfinished() -> MutexGuard<'static, Vec<PathBuf>> {
    static PATHS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    PATHS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes the temporary files of all outputs that are being written, for a process about to be ended.
pub fn discard_unfinished_outputs() {
    for path in unfinished().drain(..) {
        _ = fs::remove_file(path);
    }
}

/// Lets `write` fill a temporary file beside `path`, then renames it. None of `inputs` is replaced.
pub fn write_atomically(
    path: &Path,
    inputs: &[PathBuf],
    write: impl FnOnce(&File) -> Result<(), Error>,
) -> Result<File, Error> {
    let refuse = |reason: &str| Err(Error::at(path)(run::Error::Invalid(reason.to_owned())));
    // Renaming onto a link would replace the link, not the file that it stands for.
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    if inputs.iter().any(|input| fs::canonicalize(input).is_ok_and(|input| input == target)) {
        return refuse("the output would replace the input");
    }
    if target.exists() && !target.is_file() {
        return refuse("the output must be a plain file");
    }
    let folder = target.parent().unwrap_or(Path::new(""));
    if !folder.as_os_str().is_empty() && !folder.is_dir() {
        return refuse("its folder does not exist");
    }
    // Made by `File`, so that its permissions follow the user's umask.
    let create = |name: &Path| File::options().read(true).write(true).create_new(true).open(name);
    let temporary = tempfile::Builder::new().prefix(".tracescape-").make_in(folder, create).map_err(Error::at(path))?;
    unfinished().push(temporary.path().to_owned());
    let written = write(temporary.as_file());
    unfinished().retain(|path| path != temporary.path());
    written?;
    temporary.persist(&target).map_err(|failed| Error::at(path)(failed.error))
}
