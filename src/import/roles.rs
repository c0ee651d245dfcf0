//! The roles that Score-P gives regions, by number in OTF2 and by name in Cube.

use crate::run::Band;

/// Those that tell a band.
const ROLES: [(u8, &str, Band); 21] = [
    (12, "critical", Band::Wait),
    (15, "barrier", Band::Wait),
    (16, "implicit barrier", Band::Wait),
    (18, "ordered", Band::Wait),
    (22, "task wait", Band::Wait),
    (23, "one2all", Band::Wait),
    (24, "all2one", Band::Wait),
    (25, "all2all", Band::Wait),
    (26, "other collective", Band::Wait),
    (33, "thread wait", Band::Wait),
    // These run inside the waits above, and would otherwise take their band.
    (13, "critical sblock", Band::Compute),
    (19, "ordered sblock", Band::Compute),
    (20, "task", Band::Compute),
    (34, "task untied", Band::Compute),
    (21, "task create", Band::System),
    (32, "thread create", Band::System),
    (27, "file io", Band::Io),
    (38, "file io metadata", Band::Io),
    (28, "point2point", Band::Transfer),
    (29, "rma", Band::Transfer),
    (30, "data transfer", Band::Transfer),
];

/// The band of the role whose number and name pass `is_role`. MPI's calls are told apart better by their names.
pub(super) fn band(is_role: impl Fn(u8, &str) -> bool, is_mpi: bool) -> Option<Band> {
    let &(.., band) = ROLES.iter().find(|(number, name, _)| is_role(*number, name))?;
    (!is_mpi || band == Band::Io).then_some(band)
}
