//! Headless Chromium, through the few `WebDriver` calls that the tests need.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

pub const TAB: &str = "\u{e004}";
pub const ENTER: &str = "\u{e007}";
pub const END: &str = "\u{e010}";
pub const HOME: &str = "\u{e011}";
pub const LEFT: &str = "\u{e012}";
pub const RIGHT: &str = "\u{e014}";

pub struct Browser {
    driver: Child,
    url: String,
}

impl Browser {
    pub fn start() -> Self {
        let mut driver = Command::new("chromedriver");
        let driver = driver.arg("--port=0").stdout(Stdio::piped()).spawn();
        let mut driver = driver.expect("chromedriver should be on the PATH");
        let mut lines = BufReader::new(driver.stdout.as_mut().unwrap()).lines();
        let port = lines.find_map(|line| {
            let line = line.unwrap();
            let (_, port) = line.split_once("successfully on port ")?;
            Some(port.trim_end_matches('.').to_owned())
        });
        let url = format!("http://127.0.0.1:{}/session", port.unwrap());
        let mut browser = Self { driver, url };

        let mut flags = vec![
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
        ];
        // Chromium's sandbox refuses to start as root.
        let user = Command::new("id").arg("-u").output();
        if user.is_ok_and(|user| user.stdout == b"0\n") {
            flags.push("--no-sandbox");
        }
        let capabilities = json!({
            "goog:chromeOptions": { "args": flags },
            "goog:loggingPrefs": { "browser": "WARNING" },
        });
        let session = browser.post(
            "",
            &json!({ "capabilities": { "alwaysMatch": capabilities } }),
        );
        browser.url = format!("{}/{}", browser.url, session["sessionId"].as_str().unwrap());
        browser.set_width(1280);
        browser
    }

    #[track_caller]
    fn post(&self, path: &str, body: &Value) -> Value {
        let request = minreq::post(format!("{}{path}", self.url)).with_body(body.to_string());
        let response = request.with_timeout(120).send().unwrap();
        let mut answer: Value = serde_json::from_slice(response.as_bytes()).unwrap();
        assert_eq!(response.status_code, 200, "{path} {body}: {answer}");
        answer["value"].take()
    }

    pub fn set_width(&self, width: u32) {
        let screen =
            json!({ "width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false });
        let command = json!({ "cmd": "Emulation.setDeviceMetricsOverride", "params": screen });
        self.post("/goog/cdp/execute", &command);
    }

    /// Opens a page from disk, and waits for its widgets.
    pub fn open(&self, page: &Path) {
        let url = format!("file://{}", page.display());
        self.post("/url", &json!({ "url": url }));
        self.wait_until("!document.querySelector('.widget[hidden]')");
    }

    /// The value of a JavaScript expression.
    #[track_caller]
    pub fn evaluate<T: DeserializeOwned>(&self, expression: &str) -> T {
        let script = json!({ "script": format!("return ({expression})"), "args": [] });
        serde_json::from_value(self.post("/execute/sync", &script)).unwrap()
    }

    #[track_caller]
    pub fn wait_until(&self, condition: &str) {
        let deadline = Instant::now() + Duration::from_secs(30);
        while !self.evaluate::<bool>(&format!("Boolean({condition})")) {
            assert!(
                Instant::now() < deadline,
                "{condition}: {:?}",
                self.console()
            );
            thread::sleep(Duration::from_millis(20));
        }
    }

    #[track_caller]
    pub fn text(&self, selector: &str) -> String {
        self.evaluate(&format!("document.querySelector({selector:?}).textContent"))
    }

    /// Presses keys in an element, as a reader would.
    #[track_caller]
    pub fn press(&self, selector: &str, keys: &str) {
        let query = json!({ "using": "css selector", "value": selector });
        let element = self.post("/element", &query);
        let id = element.as_object().unwrap().values().next().unwrap();
        let path = format!("/element/{}/value", id.as_str().unwrap());
        self.post(&path, &json!({ "text": keys }));
    }

    /// Types over all that a text box holds.
    #[track_caller]
    pub fn retype(&self, selector: &str, text: &str) {
        self.evaluate::<()>(&format!(
            "document.querySelector({selector:?}).value = '', null"
        ));
        self.press(selector, text);
    }

    /// The errors and warnings since the last call.
    pub fn console(&self) -> Vec<Value> {
        serde_json::from_value(self.post("/se/log", &json!({ "type": "browser" }))).unwrap()
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        let console = (!thread::panicking()).then(|| self.console());
        // Ending the session closes Chromium.
        let _ = minreq::delete(&self.url).with_timeout(30).send();
        let _ = self.driver.kill().and_then(|()| self.driver.wait());
        let console = console.unwrap_or_default();
        assert!(console.is_empty(), "the console shows {console:#?}");
    }
}
