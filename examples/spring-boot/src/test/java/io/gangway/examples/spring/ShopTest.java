package io.gangway.examples.spring;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;

class ShopTest {
    private final HttpClient client = HttpClient.newHttpClient();
    private String port;

    private HttpResponse<String> send(String method, String path) throws Exception {
        HttpRequest request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                .method(method, HttpRequest.BodyPublishers.noBody())
                .build();
        return client.send(request, HttpResponse.BodyHandlers.ofString());
    }

    @Test
    void anOrderIsInBothResourcesOrInNeither() throws Exception {
        // Derby holds its files until the JVM ends.
        Path directory = Files.createTempDirectory(Path.of("target"), "shop");
        System.setProperty(
                "derby.stream.error.file", directory.resolve("derby.log").toString());
        try (ConfigurableApplicationContext shop =
                SpringApplication.run(ShopApplication.class, "--server.port=0", "--shop.directory=" + directory)) {
            port = shop.getEnvironment().getProperty("local.server.port");

            assertThat(send("POST", "/items/rope/deliveries?count=3").statusCode())
                    .isEqualTo(200);
            assertThat(send("POST", "/items/rope/orders?count=2").statusCode()).isEqualTo(200);
            assertThat(send("POST", "/items/rope/orders?count=2").statusCode()).isEqualTo(409);

            assertThat(send("GET", "/items/rope").body()).isEqualTo("{\"inStock\":1,\"ordered\":2}");
            assertThat(send("GET", "/actuator/health/gangway").body()).contains("\"UP\"");
            assertThat(send("GET", "/actuator/metrics").body()).contains("gangway.xa.unrecovered");
        }
    }
}
