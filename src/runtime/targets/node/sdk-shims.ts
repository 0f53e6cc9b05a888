// Takes the place of the SDK's file of the same name in a bundle. That one loads Ajv at every start, though only
// elicitation and fromJsonSchema use it.
import type { AjvJsonSchemaValidator } from "@modelcontextprotocol/server/validators/ajv";

const nodeProcess: NodeJS.Process = process;

export { nodeProcess as process };

export class DefaultJsonSchemaValidator {
  #ajv: AjvJsonSchemaValidator | undefined;

  getValidator(...args: Parameters<AjvJsonSchemaValidator["getValidator"]>): unknown {
    this.#ajv ??= new (require("@modelcontextprotocol/server/validators/ajv").AjvJsonSchemaValidator)();
    return this.#ajv?.getValidator(...args);
  }
}
