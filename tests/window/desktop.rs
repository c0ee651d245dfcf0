//! The explorer on an X server of its own, with a hand and an eye to use it.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    ClientMessageEvent, ConnectionExt, CreateWindowAux, EventMask, ImageFormat, PropMode, SELECTION_NOTIFY_EVENT,
    SelectionNotifyEvent, WindowClass,
};
use x11rb::rust_connection::RustConnection;
use x11rb::wrapper::ConnectionExt as _;

use crate::support::{Pixels, Sandbox, eventually};

pub const WIDTH: u16 = 1280;
pub const HEIGHT: u16 = 720;

/// A process that ends with its owner.
struct Owned(Child);

impl Drop for Owned {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

pub struct Desktop {
    explorer: Owned,
    connection: RustConnection,
    display: String,
    window: u32,
    _server: Owned,
}

impl Desktop {
    pub fn start(sandbox: &Sandbox, arguments: &[&str]) -> Self {
        let screen = format!("{WIDTH}x{HEIGHT}x24");
        let mut server = Command::new("Xvfb");
        server
            .args(["-displayfd", "1", "-nolisten", "tcp", "-screen", "0", &screen])
            .env("MESA_SHADER_CACHE_DISABLE", "true");
        let mut server = Owned(server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("Xvfb is installed"));
        let display = format!(":{}", BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap());
        let connection = RustConnection::connect(Some(&display)).unwrap().0;
        let explorer = Owned(
            sandbox.command(arguments).env("DISPLAY", &display).env("ALSA_CONFIG_PATH", "/dev/null").spawn().unwrap(),
        );
        let mut desktop = Self { explorer, connection, display, window: 0, _server: server };
        desktop.window = eventually("a run opens", || {
            desktop.xdotool("search --onlyvisible --name .tracescape").trim().parse().ok()
        });
        desktop.xdotool(&format!("windowfocus --sync {}", desktop.window));
        desktop
    }

    pub fn xdotool(&self, words: &str) -> String {
        let output = Command::new("xdotool").args(words.split(' ')).env("DISPLAY", &self.display).output();
        String::from_utf8(output.expect("xdotool is installed").stdout).unwrap()
    }

    /// Does each of `steps` and waits for the explorer to come to rest after it.
    pub fn act(&self, steps: &[&str]) {
        for step in steps {
            self.xdotool(step);
            self.rest();
        }
    }

    /// Waits until the explorer uses no processor time. So a scene that never rests fails a test.
    pub fn rest(&self) {
        let ticks = || {
            let stat = std::fs::read_to_string(format!("/proc/{}/stat", self.explorer.0.id())).unwrap();
            stat.split(' ').skip(13).take(2).map(str::to_owned).collect::<Vec<_>>()
        };
        eventually("the explorer rests", || {
            let before = ticks();
            std::thread::sleep(Duration::from_millis(350));
            (ticks() == before).then_some(())
        });
    }

    pub fn title(&self) -> String {
        self.xdotool(&format!("getwindowname {}", self.window))
    }

    fn root(&self) -> u32 {
        self.connection.setup().roots[0].root
    }

    pub fn look(&self) -> Pixels {
        let image = self.connection.get_image(ImageFormat::Z_PIXMAP, self.root(), 0, 0, WIDTH, HEIGHT, !0).unwrap();
        let bytes = image.reply().unwrap().data;
        Pixels {
            width: WIDTH.into(),
            rgb: bytes.as_chunks().0.iter().map(|&[blue, green, red, _]| [red, green, blue]).collect(),
        }
    }

    /// Drops a file on the window by the XDND protocol, as a file manager does.
    pub fn drop_file(&self, path: &Path) {
        let x = &self.connection;
        let atom = |name: &str| x.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom;
        let source = x.generate_id().unwrap();
        x.create_window(0, source, self.root(), 0, 0, 1, 1, 0, WindowClass::INPUT_ONLY, 0, &CreateWindowAux::new())
            .unwrap();
        x.set_selection_owner(source, atom("XdndSelection"), 0_u32).unwrap();
        let tell = |name, data: [u32; 5]| {
            x.send_event(
                false,
                self.window,
                EventMask::NO_EVENT,
                ClientMessageEvent::new(32, self.window, atom(name), data),
            )
            .unwrap();
            x.flush().unwrap();
        };
        tell("XdndEnter", [source, 5 << 24, atom("text/uri-list"), 0, 0]);
        tell("XdndPosition", [source, 0, (300 << 16) + 300, 0, atom("XdndActionCopy")]);
        let request = eventually("the window asks for the file", || match x.poll_for_event().unwrap()? {
            Event::SelectionRequest(request) => Some(request),
            _ => None,
        });
        let (requestor, target, property) = (request.requestor, request.target, request.property);
        let list = format!("file://{}\r\n", path.display());
        x.change_property8(PropMode::REPLACE, requestor, property, target, list.as_bytes()).unwrap();
        let answer = SelectionNotifyEvent {
            response_type: SELECTION_NOTIFY_EVENT,
            sequence: 0,
            time: request.time,
            requestor,
            selection: request.selection,
            target,
            property,
        };
        x.send_event(false, requestor, EventMask::NO_EVENT, answer).unwrap();
        tell("XdndDrop", [source, 0, 0, 0, 0]);
    }
}
