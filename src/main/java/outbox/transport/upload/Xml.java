package outbox.transport.upload;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.StringReader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import outbox.body.Body;
import outbox.body.Text;

/**
 * The little that is needed of a server's XML.
 *
 * @param root the name of its element; empty if it is not XML
 * @param fields the text of the elements within it, by a path such as {@code Error/Code}
 */
record Xml(String root, Map<String, String> fields) {
    /** Enough for every field that is read. A page of unclosed tags would otherwise make ever longer paths. */
    private static final int DEEPEST = 4;

    /** It follows no DTD and no entity, and keeps what it had read before any fault. */
    static Xml of(Body body) {
        String text = Text.withoutBom(new String(body.bytes(), UTF_8)).strip();
        if (text.contains("<!DOCTYPE")) {
            return new Xml("", Map.of());
        }
        XMLInputFactory factory = XMLInputFactory.newDefaultFactory();
        factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
        factory.setProperty(XMLInputFactory.IS_SUPPORTING_EXTERNAL_ENTITIES, false);
        factory.setProperty(XMLInputFactory.IS_COALESCING, true);

        List<String> open = new ArrayList<>();
        Map<String, String> fields = new HashMap<>();
        String root = "";
        try {
            XMLStreamReader reader = factory.createXMLStreamReader(new StringReader(text));
            while (reader.hasNext()) {
                reader.next();
                if (reader.isStartElement()) {
                    open.add(reader.getLocalName());
                    root = open.get(0);
                } else if (reader.isEndElement()) {
                    open.remove(open.size() - 1);
                } else if (reader.isCharacters() && open.size() >= 2 && open.size() <= DEEPEST) {
                    fields.putIfAbsent(
                            String.join("/", open.subList(1, open.size())),
                            reader.getText().strip());
                }
            }
        } catch (XMLStreamException broken) {
            // An error that is cut off is still an error.
        }
        return new Xml(root, fields);
    }

    String field(String path) {
        return fields.getOrDefault(path, "");
    }

    static String escape(String text) {
        return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
    }
}
