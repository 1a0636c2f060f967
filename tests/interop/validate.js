// validate.js FILE: prints the codes of the Khronos validator's errors and warnings, as JSON.
import { readFileSync } from "node:fs";

import validator from "gltf-validator";

const { issues } = await validator.validateBytes(new Uint8Array(readFileSync(process.argv[2])));
console.log(JSON.stringify(issues.messages.filter(({ severity }) => severity <= 1).map(({ code }) => code)));
