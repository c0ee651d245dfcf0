//! What a program needs to connect, and how that reaches it: never by a command line.

use std::fs::DirBuilder;
use std::io::{self, Write};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::{Path, PathBuf};

use crate::prepare::Error;
use crate::run;

/// The address of a server, and its token.
#[derive(Clone)]
pub struct Access {
    /// Where it can be reached from this machine.
    pub address: SocketAddr,
    token: String,
}

impl Access {
    /// With a new token of 128 random bits.
    pub(super) fn to(mut address: SocketAddr) -> io::Result<Self> {
        let mut random = [0; 16];
        getrandom::fill(&mut random).map_err(|error| io::Error::other(error.to_string()))?;
        if address.ip().is_unspecified() {
            address.set_ip(if address.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() });
        }
        Ok(Self { address, token: format!("{:032x}", u128::from_le_bytes(random)) })
    }

    pub(super) fn admits(&self, token: &str) -> bool {
        constant_time_eq::constant_time_eq(self.token.as_bytes(), token.as_bytes())
    }

    /// The environment of a program that is to connect.
    pub fn variables(&self) -> [(&'static str, String); 2] {
        [("TRACESCAPE_ADDRESS", self.address.to_string()), ("TRACESCAPE_TOKEN", self.token.clone())]
    }

    /// Writes them for a shell to read, into a file that only the user can. It replaces only a file of that kind.
    pub fn write(&self, path: &Path) -> Result<(), Error> {
        const START: &str = "export TRACESCAPE_";
        let is_ours = |old: Vec<u8>| old.is_empty() || old.starts_with(START.as_bytes());
        if path.exists() && !(path.is_file() && std::fs::read(path).is_ok_and(is_ours)) {
            let precious = "it exists and holds something else, so it is not replaced";
            return Err(Error::at(path)(run::Error::Invalid(precious.to_owned())));
        }
        let write = || {
            let target = std::path::absolute(path)?;
            // Unlike other outputs, it is private from the moment that it is made.
            let mut private = tempfile::NamedTempFile::new_in(target.with_file_name(""))?;
            self.variables().iter().try_for_each(|(name, value)| writeln!(private, "export {name}='{value}'"))?;
            private.persist(&target).map(drop).map_err(io::Error::from)
        };
        write().map_err(Error::at(path))
    }
}

/// The folder for the probe and the token in the user's cache, which nobody else may enter.
pub fn private_folder() -> Result<PathBuf, Error> {
    let cache = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|cache| cache.is_absolute());
    let homeless = || Error::at("~/.cache".as_ref())(io::Error::other("set HOME or XDG_CACHE_HOME"));
    let cache = cache.or_else(|| Some(std::env::home_dir()?.join(".cache"))).ok_or_else(homeless)?;
    let folder = cache.join("tracescape/live");
    DirBuilder::new().recursive(true).create(&folder).map_err(Error::at(&folder))?;
    #[cfg(unix)]
    std::fs::set_permissions(&folder, std::os::unix::fs::PermissionsExt::from_mode(0o700))
        .map_err(Error::at(&folder))?;
    Ok(folder)
}
