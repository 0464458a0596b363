// node confluent.js URL TOPIC HEX...: decodes each record with Confluent's own client, and prints
// it as JSON, followed by the record as that client writes it.
import { AvroDeserializer, AvroSerializer, SchemaRegistryClient, SerdeType } from "@confluentinc/schemaregistry";

const [url, topic, ...records] = process.argv.slice(2);
const client = new SchemaRegistryClient({ baseURLs: [url] });
const reader = new AvroDeserializer(client, SerdeType.VALUE, {});
const writer = new AvroSerializer(client, SerdeType.VALUE, { useLatestVersion: true });

function keysAsText(name, value) {
  return Buffer.isBuffer(this[name]) ? this[name].toString() : value;
}

for (const hex of records) {
  const event = await reader.deserialize(topic, Buffer.from(hex, "hex"));
  console.log(JSON.stringify(event, keysAsText));
  console.log((await writer.serialize(topic, event)).toString("hex"));
}
