# Write the tables that tidytf bundles as JSON.  Usage: Rscript export_data.R FOLDER
folder <- commandArgs(TRUE)[1]
export <- function(name, table) {
  jsonlite::write_json(as.list(table), file.path(folder, paste0(name, ".json")))
}

export("austen_books", janeaustenr::austen_books())
export("stop_words", tidytext::stop_words)
export("nma_words", tidytext::nma_words)
export("parts_of_speech", tidytext::parts_of_speech)
export("bing", tidytext::sentiments)

speeches <- quanteda::data_corpus_inaugural
about <- quanteda::docvars(speeches)
export("inaugural_addresses", list(
  year = about$Year,
  president = paste(about$FirstName, about$President),
  party = as.character(about$Party),
  text = unname(as.character(speeches))
))

lists <- list()
for (source in c("snowball", "smart", "nltk", "stopwords-iso")) {
  for (language in stopwords::stopwords_getlanguages(source)) {
    word <- stopwords::stopwords(language, source)
    lists[[length(lists) + 1]] <- data.frame(word, source, language)
  }
}
export("stopwords", do.call(rbind, lists))
