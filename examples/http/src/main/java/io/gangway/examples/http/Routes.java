package io.gangway.examples.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gangway.Codecs;
import io.gangway.DiskFullException;
import io.gangway.Store;
import io.gangway.Table;
import io.gangway.Transaction;
import io.gangway.WriteAccess;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import java.net.URI;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * {@code GET}, {@code PUT} and {@code DELETE} of {@code /keys/KEY}, and {@code GET /metrics}. Thread-safe.
 *
 * <p>The store is only called on a worker, since a read may miss the cache and {@code commitAsync} may meet
 * back-pressure. No worker waits for a flush, so a few of them keep any number of commits in one.
 */
final class Routes {
    private static final String KEYS = "/keys/";

    private final Store store;
    private final Table<String, byte[]> table;
    private final Supplier<String> metrics;
    private final Executor workers;

    Routes(Store store, Supplier<String> metrics, Executor workers) {
        this.store = store;
        this.table = store.table("keys", Codecs.STRING, Codecs.BYTES);
        this.metrics = metrics;
        this.workers = workers;
    }

    CompletableFuture<FullHttpResponse> answer(HttpMethod method, String uri, byte[] body) {
        return CompletableFuture.completedFuture(uri)
                .thenComposeAsync(
                        target ->
                                route(method, String.valueOf(URI.create(target).getPath()), body),
                        workers)
                .exceptionally(Routes::failure);
    }

    private CompletableFuture<FullHttpResponse> route(HttpMethod method, String path, byte[] body) {
        if (path.equals("/metrics") && method.equals(HttpMethod.GET)) {
            byte[] scraped = metrics.get().getBytes(UTF_8);
            return CompletableFuture.completedFuture(
                    response(HttpResponseStatus.OK, "text/plain; version=0.0.4; charset=utf-8", scraped));
        }
        if (!path.startsWith(KEYS)) {
            return CompletableFuture.completedFuture(text(HttpResponseStatus.NOT_FOUND, "Try /keys/KEY or /metrics"));
        }
        String key = path.substring(KEYS.length());
        // Malformed escapes all decode to this character, so different keys would become one.
        if (key.indexOf(0xFFFD) >= 0) {
            throw new IllegalArgumentException("The key is not UTF-8");
        }
        return switch (method.name()) {
            case "GET" -> CompletableFuture.completedFuture(read(key));
            case "PUT" -> commit(tx -> tx.put(table, key, body));
            case "DELETE" -> commit(tx -> tx.delete(table, key));
            default -> {
                FullHttpResponse refusal = text(HttpResponseStatus.METHOD_NOT_ALLOWED, "Use GET, PUT or DELETE");
                refusal.headers().set(HttpHeaderNames.ALLOW, "GET, PUT, DELETE");
                yield CompletableFuture.completedFuture(refusal);
            }
        };
    }

    private FullHttpResponse read(String key) {
        byte[] value = store.get(table, key);
        return value == null
                ? text(HttpResponseStatus.NOT_FOUND, "No such key")
                : response(HttpResponseStatus.OK, "application/octet-stream", value);
    }

    /** Answers only once the write is durable. */
    private CompletableFuture<FullHttpResponse> commit(Consumer<WriteAccess> write) {
        try (Transaction tx = store.begin()) {
            write.accept(tx);
            return tx.commitAsync()
                    .thenApply(durable ->
                            new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.NO_CONTENT));
        }
    }

    private static FullHttpResponse failure(Throwable thrown) {
        Throwable cause =
                thrown instanceof CompletionException && thrown.getCause() != null ? thrown.getCause() : thrown;
        HttpResponseStatus status = HttpResponseStatus.INTERNAL_SERVER_ERROR;
        if (cause instanceof IllegalArgumentException) {
            status = HttpResponseStatus.BAD_REQUEST;
        } else if (cause instanceof DiskFullException) {
            status = HttpResponseStatus.INSUFFICIENT_STORAGE;
        }
        return text(status, String.valueOf(cause.getMessage()));
    }

    static FullHttpResponse text(HttpResponseStatus status, String line) {
        return response(status, "text/plain; charset=utf-8", (line + "\n").getBytes(UTF_8));
    }

    private static FullHttpResponse response(HttpResponseStatus status, String type, byte[] body) {
        FullHttpResponse response =
                new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, status, Unpooled.wrappedBuffer(body));
        response.headers().set(HttpHeaderNames.CONTENT_TYPE, type).set("x-content-type-options", "nosniff");
        HttpUtil.setContentLength(response, body.length);
        return response;
    }
}
