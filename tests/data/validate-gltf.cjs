// Prints the errors and warnings of the Khronos validator as JSON. Arguments: the validator's folder, then .glb files.
const { readFileSync } = require("fs");
const [folder, ...files] = process.argv.slice(2);
const validator = require(folder);

async function faults(file) {
  const report = await validator.validateBytes(new Uint8Array(readFileSync(file)), { maxIssues: 100 });
  return [file, report.issues.messages.filter((message) => message.severity < 2)];
}

Promise.all(files.map(faults)).then((all) => console.log(JSON.stringify(Object.fromEntries(all))));
