package link

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/htmlindex"
)

func TestPingFiles(t *testing.T) {
	const twoTimeouts = "0:60 1000:lost 5000:lost 9000:80 10s"
	for file, want := range map[string]struct{ probes, note string }{
		"en.txt":               {twoTimeouts, ""},
		"zh.txt":               {twoTimeouts, ""},
		"ru-cp866.txt":         {twoTimeouts, ""},
		"windows-timeouts.txt": {"0:40 1000:lost 5000:lost 9000:60 10s", ""},
		"win-en-transmit.txt":  {"0:25 1000:lost 2000:25 3000:25 4s", ""},
		"es-fast.txt":          {"0:0.5 1000:0.5 2000:0.5 3000:lost 7000:90 8s", ""},
		"es-unreachable.txt":   {"0:40 1000:lost 2000:lost 3000:60 4s", "says 4 sent and 4 received, but the lines above it show 4 and 2"},
		"linux-zh.txt":         {"0:12.3 1000:12.3 2000:12.3 3000:12.3 4s", ""},
		"linux-first-lost.txt": {"0:lost 1001:12.3 2002:12.3 3003:lost 4.005333332s", ""},
		"bad-checksum.txt":     {"0:40 1001:lost 2002:42 3.003s", ""},
	} {
		r, err := Read(Source{File: "testdata/" + file})
		if err != nil {
			t.Fatal(err)
		}
		got, notes := describe(r.Up), strings.Join(r.Notes, "\n")
		if got != want.probes || !strings.Contains(notes, want.note) || want.note == "" && notes != "" {
			t.Errorf("%s: got %s and %q, want %+v", file, got, notes, want)
		}
	}
}

// Each log has a probe lost before its one reply of 7 ms, and another after it.
func TestPingInAnyLanguage(t *testing.T) {
	const unix, windows = "0:lost 1000:7 2000:lost 3s", "0:lost 4000:7 5000:lost 9s"
	for _, c := range []struct{ encoding, log, want string }{
		{"shift_jis", "h [192.0.2.1]に ping を送信しています 32 バイトのデータ:\n要求がタイムアウトしました。\n192.0.2.1 からの応答: バイト数 =32 時間 =7ms TTL=9\n" +
			"要求がタイムアウトしました。\n192.0.2.1 の ping 統計:\nパケット数: 送信 = 3、受信 = 1、損失 = 2 (66% の損失)、\n最小 = 7ms、最大 = 7ms、平均 = 7ms", windows},
		{"gbk", "请求超时。\n来自 192.0.2.1 的回复: 字节=32 时间=7ms TTL=9\n请求超时。", windows},
		{"big5", "要求等候逾時。\n回覆自 192.0.2.1: 位元組=32 時間=7ms TTL=9\n要求等候逾時。", windows},
		{"euc-kr", "요청 시간이 만료되었습니다.\n192.0.2.1의 응답: 바이트=32 시간=7ms TTL=9\n요청 시간이 만료되었습니다.", windows},
		{"cp866", "Обмен пакетами с 2001:db8::1 по с 32 байтами данных:\nПревышен интервал.\nОтвет от 2001:db8::1: время=7мс\nПревышен интервал.\n" +
			"Пакетов: отправлено = 3, получено = 1, потеряно = 2\n(66% потерь)\nМинимальное = 7мсек, Максимальное = 7 мсек, Среднее = 7 мсек", windows},
		{"windows-1252", "(c) Microsoft. Tutti i diritti riservati.\nEsecuzione di Ping 192.0.2.1 con 32 byte di dati:\nRichiesta scaduta.\n" +
			"Risposta da 192.0.2.1: byte=32 durata=7 ms TTL=9\nsenza punto\nPacchetti: Trasmessi = 3, Ricevuti = 1,\nPersi = 2 (66% persi),\nControl-C", windows},
		{"utf-8", "C:\\>ping -w 2000 h\nIngen svar.\nSvar fra h: byte=32 tid=7 ms TTL=9\nIngen svar.", "0:lost 2000:7 3000:lost 5s"},
		{"iso-8859-2", "PING h (h) 56(84) bajtů dat.\nOd g pořadí=1 Cíl není dostupný\n64 bajtů od h: pořadí=2 TTL=9 čas=7,0 ms\n" +
			"3 paketů odesláno, 1 přijato, 66,6667% ztráta paketů, čas 2000 ms", unix},
		{"utf-8", "ПІНГ h (h) 56(84) байтів даних.\n64 байтів з h: icmp_seq=2 ttl=9 час=7 мс\n64 байтів з h: icmp_seq=3 ttl=9 час=8 мс (СУМА!)\n" +
			"Надіслано 3 пакетів, отримано 1, 66% втрат, час 2000 мс", unix},
		{"euc-jp", "64 バイト応答 送信元 h: icmp_seq=2 ttl=9 時間=7 ミリ秒\n送信パケット数 3, 受信パケット数 1, 66% パケットロス, 時間 2000ミリ秒", unix},
		{"utf-8", "PING h (h): 56 data bytes\nping: sendto: Network is unreachable\n64 bytes from h: seq=1 ttl=9 time=7.000 ms\n" +
			"3 packets transmitted, 1 packets received, 66% packet loss", unix},
		{"utf-8", "\x1b[32m64 bytes\x1b[0m: icmp_seq=2 time=7 ms\n\x1b[1m3 packets transmitted, 1 received, 66% packet loss, time 2000ms\x1b[0m", unix},
		{"utf-8", "Request\u00a0timed\u00a0out.\nReply from h: bytes=32\u00a0time=7ms\u00a0TTL=9\nRequest\u00a0timed\u00a0out.", windows},
		{"utf-8", "64 bytes: icmp_seq=2 time=7 ms\n3 packets transmitted, 1 received, 66% packet loss, time 2000ms (run 4, room 12)", unix},
		{"utf-8", "PING h(h) 56 data bytes\n64 bytes from h: icmp_seq=2 ttl=9 time=7 ms\nno answer yet for icmp_seq=3", unix},
	} {
		encoding, err := htmlindex.Get(c.encoding)
		if err != nil {
			t.Fatal(err)
		}
		saved, err := encoding.NewEncoder().String(c.log)
		if err != nil {
			t.Fatal(err)
		}
		for _, log := range []string{c.log, saved} {
			if r, err := parseTrace(strings.NewReader(log), "f"); err != nil {
				t.Errorf("%v in\n%s", err, c.log)
			} else if got := describe(r.Up); got != c.want || len(r.Notes) > 0 {
				t.Errorf("got %s and %q, want %s, from %q", got, r.Notes, c.want, log)
			}
		}
	}
}

func TestASummaryThatDisagreesIsNamed(t *testing.T) {
	const reply = "Reply from h: bytes=32 time=7ms TTL=9\n"
	for log, want := range map[string]string{
		"icmp_seq=501 time=7 ms\n900 packets transmitted, 880 received, 2% packet loss":                          "line 2 says 900 sent and 880 received, but the lines above it show 1 and 1",
		reply + "Sent = 2, Received = 1, Lost = 1":                                                               "taken as lost at the end",
		reply + "Moved to the kitchen.\n" + reply:                                                                "passed over 1 lines",
		reply + "Sent = 1, Received = 1, Lost = 0\nControl-Break\n" + reply + "Sent = 2, Received = 2, Lost = 0": "",
	} {
		r, err := parseTrace(strings.NewReader(log), "f")
		if err != nil {
			t.Fatal(err)
		}
		if notes := strings.Join(r.Notes, "\n"); !strings.Contains(notes, want) || want == "" && notes != "" {
			t.Errorf("%q: got %q, want %q", log, notes, want)
		}
	}
}
