package io.gangway.compatibility;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Set;
import java.util.TreeSet;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.w3c.dom.NodeList;
import org.xml.sax.SAXException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Today's properties of the Spring Boot starter and of the connector, from the descriptors that they ship. */
final class PropertyNames {
    private static final String SPRING = "/META-INF/spring-configuration-metadata.json";
    private static final Path CONNECTOR = Path.of("../../integrations/connector/src/main/rar/META-INF/ra.xml");

    private PropertyNames() {}

    static Set<String> collect() throws IOException, ParserConfigurationException, SAXException {
        Set<String> names = new TreeSet<>();
        try (InputStream metadata = PropertyNames.class.getResourceAsStream(SPRING)) {
            for (JsonNode property : JsonMapper.shared().readTree(metadata).get("properties")) {
                names.add("spring " + property.get("name").asString());
            }
        }
        NodeList properties = DocumentBuilderFactory.newInstance()
                .newDocumentBuilder()
                .parse(CONNECTOR.toFile())
                .getElementsByTagName("config-property-name");
        for (int i = 0; i < properties.getLength(); i++) {
            names.add("connector " + properties.item(i).getTextContent());
        }
        return names;
    }
}
