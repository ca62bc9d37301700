package cli

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"sync"

	"github.com/rogpeppe/go-internal/testscript"
)

type comment struct {
	ID   int    `json:"id"`
	Body string `json:"body"`
	User struct {
		Type string `json:"type"`
	} `json:"user"`
}

// github serves the comments of the pull request 7 of acme/fleet at $GITHUB_API_URL. It starts with a page of other
// people's, and writes each comment that changes to the file comment-ID.md. The token "writer" is a bot's, "person"
// writes as someone else, and any other may only read.
func github(script *testscript.TestScript, _ bool, _ []string) {
	const perPage, longestBody = 100, 65536
	var mutex sync.Mutex
	var comments []comment
	for id := range perPage {
		comments = append(comments, comment{ID: id, Body: "Looks good."})
	}
	folder := script.Getenv("WORK")
	save := func(w http.ResponseWriter, r *http.Request, id int) {
		next := comment{ID: id}
		next.User.Type = map[string]string{"Bearer writer": "Bot", "Bearer person": "User"}[r.Header.Get("Authorization")]
		switch {
		case next.User.Type == "":
			w.WriteHeader(http.StatusForbidden)
		case json.NewDecoder(r.Body).Decode(&next) != nil || len(next.Body) > longestBody:
			w.WriteHeader(http.StatusUnprocessableEntity)
		case os.WriteFile(fmt.Sprintf("%s/comment-%d.md", folder, id), []byte(next.Body), 0o600) != nil:
			w.WriteHeader(http.StatusInternalServerError)
		case id == len(comments):
			comments = append(comments, next)
		default:
			comments[id] = next
		}
	}
	routes := http.NewServeMux()
	routes.HandleFunc("GET /repos/acme/fleet/issues/7/comments", func(w http.ResponseWriter, r *http.Request) {
		page, _ := strconv.Atoi(r.FormValue("page"))
		_ = json.NewEncoder(w).Encode(comments[min((page-1)*perPage, len(comments)):min(page*perPage, len(comments))]) // the client tells
	})
	routes.HandleFunc("POST /repos/acme/fleet/issues/7/comments", func(w http.ResponseWriter, r *http.Request) { save(w, r, len(comments)) })
	routes.HandleFunc("PATCH /repos/acme/fleet/issues/comments/{id}", func(w http.ResponseWriter, r *http.Request) {
		id, _ := strconv.Atoi(r.PathValue("id"))
		save(w, r, id)
	})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mutex.Lock()
		defer mutex.Unlock()
		routes.ServeHTTP(w, r)
	}))
	script.Defer(server.Close)
	script.Setenv("GITHUB_API_URL", server.URL)
}
