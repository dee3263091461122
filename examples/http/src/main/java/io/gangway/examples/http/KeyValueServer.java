package io.gangway.examples.http;

import io.gangway.Options;
import io.gangway.Store;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpServerKeepAliveHandler;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/** Serves {@link Routes} on 127.0.0.1. Run it as {@code java -jar examples/http/target/http.jar DIR [PORT]}. */
public final class KeyValueServer implements AutoCloseable {
    private static final int MAX_BODY_BYTES = 1 << 20;
    private static final int WORKERS = 8;

    private final EventLoopGroup loop = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
    private final ExecutorService workers = Executors.newFixedThreadPool(WORKERS);
    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final Store store;

    KeyValueServer(Path directory) {
        store = Store.open(directory, Options.builder().meterRegistry(registry).build());
    }

    /** Starts to listen, and returns the port. */
    int listen(int port) {
        Routes routes = new Routes(store, registry::scrape, workers);
        Channel listener = new ServerBootstrap()
                .group(loop)
                .channel(NioServerSocketChannel.class)
                .childOption(ChannelOption.TCP_NODELAY, true)
                .childHandler(new ChannelInitializer<SocketChannel>() {
                    @Override
                    protected void initChannel(SocketChannel channel) {
                        channel.pipeline()
                                .addLast(new HttpServerCodec(), new HttpServerKeepAliveHandler())
                                .addLast(new HttpObjectAggregator(MAX_BODY_BYTES), new Connection(routes));
                    }
                })
                .bind("127.0.0.1", port)
                .syncUninterruptibly()
                .channel();
        return ((InetSocketAddress) listener.localAddress()).getPort();
    }

    /** Closes the store first, so that the commits under way are completed and answered. */
    @Override
    public void close() {
        try {
            store.close();
        } finally {
            loop.shutdownGracefully(100, 5000, TimeUnit.MILLISECONDS).syncUninterruptibly();
            workers.shutdown();
        }
    }

    public static void main(String[] args) {
        if (args.length < 1 || args.length > 2 || (args.length == 2 && !args[1].matches("\\d{1,5}"))) {
            System.err.println("usage: java -jar http.jar DIR [PORT]");
            System.exit(2);
        }
        try {
            KeyValueServer server = new KeyValueServer(Path.of(args[0]));
            Runtime.getRuntime().addShutdownHook(new Thread(server::close));
            System.out.println("Listening on http://127.0.0.1:"
                    + server.listen(args.length == 2 ? Integer.parseInt(args[1]) : 8080));
        } catch (Exception e) {
            // Netty throws a BindException without declaring it.
            System.err.println("Cannot start: " + e.getMessage());
            System.exit(1);
        }
    }
}
