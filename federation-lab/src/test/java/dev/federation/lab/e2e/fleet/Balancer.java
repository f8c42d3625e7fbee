package dev.federation.lab.e2e.fleet;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** A load balancer on loopback, which gives each connection to the next port that accepts it. */
final class Balancer implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final Set<Line> lines = ConcurrentHashMap.newKeySet();
    private final List<Integer> ports;
    private volatile List<Line> swallowed = List.of();
    private int turn;

    private final class Line {
        final Socket client;
        final Socket server;
        final AtomicInteger open = new AtomicInteger(2);
        volatile boolean swallows;

        Line(Socket client, Socket server) {
            this.client = client;
            this.server = server;
        }

        void carry(Socket from, Socket to) {
            byte[] bytes = new byte[1 << 14];
            try (from) {
                for (int count = 0; count >= 0; count = from.getInputStream().read(bytes)) {
                    if (!swallows) {
                        to.getOutputStream().write(bytes, 0, count);
                    }
                }
            } catch (IOException ended) {
                // As good as the end of the stream.
            }
            if (!swallows) {
                hangUp(to);
            }
            if (open.decrementAndGet() == 0) {
                lines.remove(this);
            }
        }
    }

    Balancer(List<Integer> ports) throws IOException {
        this.ports = ports;
        inBackground(this::accept);
    }

    URI url() {
        return URI.create("http://127.0.0.1:" + listener.getLocalPort());
    }

    /** The connections that are open now take bytes and pass on none, not even their end. New ones work. */
    void swallow() {
        swallowed = List.copyOf(lines);
        swallowed.forEach(line -> line.swallows = true);
    }

    /** Of each connection that was last swallowed. */
    boolean bothEndsHaveHungUp() {
        return !swallowed.isEmpty() && swallowed.stream().allMatch(line -> line.open.get() == 0);
    }

    @Override
    public void close() throws IOException {
        listener.close();
        lines.forEach(line -> List.of(line.client, line.server).forEach(Balancer::hangUp));
    }

    private void accept() {
        try {
            while (true) {
                Socket client = listener.accept();
                client.setTcpNoDelay(true);
                connect().ifPresentOrElse(server -> join(new Line(client, server)), () -> hangUp(client));
            }
        } catch (IOException closed) {
            // By close().
        }
    }

    private Optional<Socket> connect() {
        for (int tries = 0; tries < ports.size(); tries++) {
            try {
                Socket server = new Socket(InetAddress.getLoopbackAddress(), ports.get(turn++ % ports.size()));
                server.setTcpNoDelay(true);
                return Optional.of(server);
            } catch (IOException down) {
                // The next may be up.
            }
        }
        return Optional.empty();
    }

    private void join(Line line) {
        lines.add(line);
        inBackground(() -> line.carry(line.client, line.server));
        inBackground(() -> line.carry(line.server, line.client));
    }

    private static void hangUp(Socket socket) {
        try {
            socket.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void inBackground(Runnable work) {
        Thread thread = new Thread(work, "balancer");
        thread.setDaemon(true);
        thread.start();
    }
}
