package dev.federation.lab.e2e.fleet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A load balancer on loopback that ends each request after a time, however busy its stream or WebSocket is. If no reply
 * has begun, it sends an error page first.
 */
final class CuttingProxy implements AutoCloseable {
    private static final List<Integer> STATUSES = List.of(504, 524, 502, 520, 503, 521, 522, 523);
    private static final String PAGE = "<html><body>The origin took too long</body></html>";

    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<String> cut = new CopyOnWriteArrayList<>();
    private final AtomicInteger pages = new AtomicInteger();
    private final Duration limit;

    CuttingProxy(int serverPort, Duration limit) throws IOException {
        this.limit = limit;
        threads.submit(() -> {
            while (true) {
                Socket client = listener.accept();
                new Line(client, new Socket(InetAddress.getLoopbackAddress(), serverPort)).start();
            }
        });
    }

    URI url() {
        return URI.create("http://127.0.0.1:" + listener.getLocalPort());
    }

    /** How many of the requests that were cut had this in their first line. */
    long cuts(String part) {
        return cut.stream().filter(line -> line.contains(part)).count();
    }

    @Override
    public void close() throws IOException {
        listener.close();
        threads.shutdownNow();
    }

    private final class Line {
        private final Socket client;
        private final Socket server;
        private String request = "";
        private long cutAtNanos = System.nanoTime() + limit.toNanos();
        private boolean replying;

        Line(Socket client, Socket server) {
            this.client = client;
            this.server = server;
        }

        void start() {
            threads.submit(closing(() -> copy(client, server)));
            threads.submit(closing(() -> copy(server, client)));
            threads.submit(closing(this::cutInTime));
        }

        private Callable<Void> closing(Callable<Void> work) {
            return () -> {
                try (client;
                        server) {
                    return work.call();
                }
            };
        }

        private Void copy(Socket from, Socket to) throws IOException {
            to.setTcpNoDelay(true);
            byte[] bytes = new byte[1 << 14];
            for (int count = 0; count >= 0; count = from.getInputStream().read(bytes)) {
                note(from, new String(bytes, 0, count, ISO_8859_1));
                to.getOutputStream().write(bytes, 0, count);
            }
            return null;
        }

        private synchronized void note(Socket from, String text) {
            if (from == server) {
                replying |= !text.isEmpty();
            } else if (text.matches("(?s)(GET|PUT|POST|DELETE) /.*")) {
                request = text.lines().findFirst().orElseThrow();
                cutAtNanos = System.nanoTime() + limit.toNanos();
                replying = false;
            }
        }

        private synchronized Void cutInTime() throws IOException, InterruptedException {
            while (cutAtNanos - System.nanoTime() > 0) {
                wait(10);
            }
            if (!client.isClosed()) {
                cut.add(request);
                if (!replying && !request.isEmpty()) {
                    String head =
                            "HTTP/1.1 %d Error\r\nContent-Type: text/html\r\nContent-Length: %d\r\nConnection: close";
                    int status = STATUSES.get(pages.getAndIncrement() % STATUSES.size());
                    client.getOutputStream()
                            .write((head.formatted(status, PAGE.length()) + "\r\n\r\n" + PAGE).getBytes(ISO_8859_1));
                }
            }
            return null;
        }
    }
}
