package io.gangway.examples.http;

import io.netty.buffer.ByteBufUtil;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * One client. Runs on the event loop only, and answers requests one by one, as HTTP/1.1 demands. It reads no more
 * while any is unanswered, so a slow disk slows the clients instead of filling the heap.
 */
final class Connection extends SimpleChannelInboundHandler<FullHttpRequest> {
    private final Routes routes;
    private final Queue<Supplier<CompletableFuture<FullHttpResponse>>> unanswered = new ArrayDeque<>();

    Connection(Routes routes) {
        this.routes = routes;
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, FullHttpRequest request) {
        if (request.decoderResult().isSuccess()) {
            HttpMethod method = request.method();
            String uri = request.uri();
            byte[] body = ByteBufUtil.getBytes(request.content());
            unanswered.add(() -> routes.answer(method, uri, body));
        } else {
            FullHttpResponse refusal = Routes.text(HttpResponseStatus.BAD_REQUEST, "Malformed request");
            HttpUtil.setKeepAlive(refusal, false);
            unanswered.add(() -> CompletableFuture.completedFuture(refusal));
        }
        if (unanswered.size() == 1) {
            answerNext(context);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Routes turns every failure into a response
    private void answerNext(ChannelHandlerContext context) {
        context.channel().config().setAutoRead(unanswered.isEmpty());
        if (!unanswered.isEmpty()) {
            ChannelFutureListener next = written -> {
                unanswered.remove();
                if (written.isSuccess()) {
                    answerNext(context);
                } else {
                    context.close();
                }
            };
            unanswered
                    .element()
                    .get()
                    .thenAcceptAsync(response -> context.writeAndFlush(response).addListener(next), context.executor());
        }
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // nothing is left to do if even closing fails
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        context.close();
    }
}
