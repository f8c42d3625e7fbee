package dev.federation.server.feature.checks;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.reactivestreams.Subscription;
import reactor.core.publisher.BaseSubscriber;

class OpenCloseQueueTest {
    private final OpenCloseQueue<Integer, String> queue = new OpenCloseQueue<>();
    private final List<String> heard = new ArrayList<>();
    private final BaseSubscriber<String> reader = new BaseSubscriber<>() {
        @Override
        protected void hookOnSubscribe(Subscription subscription) {}

        @Override
        protected void hookOnNext(String change) {
            heard.add(change);
        }
    };

    @Test
    void aReaderThatKeepsUpHearsEverythingAlsoFromBeforeItCame() {
        queue.opened(1, "open 1");
        queue.changes().subscribe(heard::add);
        queue.opened(2, "open 2");
        queue.closed(1, "close 1");

        assertThat(heard).containsExactly("open 1", "open 2", "close 1");
    }

    @Test
    void whatCameAndWentWhileTheReaderWasBehindIsNotKeptAndWhatOpenedAgainIsClosedFirst() {
        queue.opened(0, "open 0");
        queue.opened(1, "open 1");
        queue.changes().subscribe(reader);
        reader.request(1);

        for (int key = 2; key < 100_000; key++) {
            queue.opened(key, "open " + key);
            queue.closed(key, "close " + key);
            queue.closed(0, "close 0");
            queue.opened(0, "open 0 after " + key);
        }
        reader.requestUnbounded();

        assertThat(heard).containsExactly("open 0", "open 1", "close 0", "open 0 after 99999");
    }
}
